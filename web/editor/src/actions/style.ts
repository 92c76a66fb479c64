import type { PropsInput, Transaction } from "@artel/client";
import { fitText } from "../document/fit";
import { isInner } from "../document/inner";
import { contours, isPrimitive, type Layer } from "../document/layer";
import { asFields, asList, type Fields } from "../document/values";

/** The properties that a text style holds. */
export const FONT_PROPERTIES: readonly string[] = [
  "fontFamily",
  "fontStyle",
  "fontWeight",
  "fontSize",
  "lineHeight",
  "letterSpacing",
  "textCase",
  "textDecoration",
];

/** Where an instance lacks a property it takes its component's, so there a removal is written as null. */
export function setLook(tx: Transaction, { id, type }: Layer, props: PropsInput): void {
  const nulled = Object.entries(props).map(([key, value]) => [key, value ?? null]);
  tx.set(id, type === "instance" ? Object.fromEntries(nulled) : props);
}

/**
 * New fills also replace those of a text's runs and a vector's regions, which would hide them. The paints
 * are those of `style`, or of none.
 */
export function setPaints(
  tx: Transaction,
  layer: Layer,
  kind: "fills" | "strokes",
  paints: readonly unknown[],
  style?: string,
): void {
  const props: Record<string, unknown> = {
    [kind]: paints.length > 0 ? paints : undefined,
    ...linked(layer, kind === "fills" ? "fillStyle" : "strokeStyle", style),
  };
  for (const key of kind === "fills" ? ["textRuns", "fillGeometry"] : []) {
    const parts = asList(layer.props[key]).map(asFields);
    const painted = ({ fills }: Fields): boolean => asList(fills).length > 0;
    if (parts.some(painted))
      props[key] = parts.map((part) => (painted(part) ? { ...part, fills: undefined } : part));
  }
  setLook(tx, layer, props as PropsInput);
}

export function setEffects(tx: Transaction, layer: Layer, effects: readonly unknown[], style?: string): void {
  const props = { effects: effects.length > 0 ? effects : undefined, ...linked(layer, "effectStyle", style) };
  setLook(tx, layer, props as PropsInput);
}

/** Sets a radius or how a stroke is drawn, and drops the stored geometry that this outdates. */
export function setOutline(tx: Transaction, layer: Layer, props: PropsInput): void {
  const redrawable =
    isPrimitive(layer) || "path" in layer.props || contours(layer, "fillGeometry").length > 0;
  const outdated = [
    redrawable && "strokeGeometry",
    "cornerRadius" in props && "fillGeometry",
    "strokeWidth" in props && "strokeWidths",
  ];
  setLook(tx, layer, { ...without(layer, outdated), ...props });
}

/** Sets the characters or their font. The stored layout no longer holds, and the box follows the new one. */
export function setText(tx: Transaction, layer: Layer, props: PropsInput): void {
  const outdated = [
    "glyphs",
    "fillGeometry",
    "strokeGeometry",
    "geometrySize",
    "text" in props && "textRuns",
    FONT_PROPERTIES.some((key) => key in props) && "textStyle",
  ];
  // Inside an instance the box is derived, and a style has none.
  const box = isInner(layer.id) || layer.type === "style" ? {} : fitText({ ...layer.props, ...props });
  tx.set(layer.id, { ...without(layer, outdated), ...props, ...box });
}

function linked(layer: Layer, key: string, style: string | undefined): PropsInput {
  return style ? { [key]: style } : without(layer, [key]);
}

function without({ props }: Layer, keys: readonly (string | false)[]): PropsInput {
  return Object.fromEntries(keys.filter((key) => key && key in props).map((key) => [key, undefined]));
}
