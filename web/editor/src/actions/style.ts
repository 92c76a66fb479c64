import type { PropsInput, Transaction } from "@artel/client";
import { contours, isPrimitive, type Layer } from "../document/layer";
import { asFields, asList, type Fields } from "../document/values";
import { measureText } from "../scene/text";

/** Where an instance lacks a property it takes its component's, so there a removal is written as null. */
export function setLook(tx: Transaction, { id, type }: Layer, props: PropsInput): void {
  const nulled = Object.entries(props).map(([key, value]) => [key, value ?? null]);
  tx.set(id, type === "instance" ? Object.fromEntries(nulled) : props);
}

/** New fills also replace those of a text's runs and a vector's regions, which would hide them. */
export function setPaints(
  tx: Transaction,
  layer: Layer,
  kind: "fills" | "strokes",
  paints: readonly unknown[],
): void {
  const props: Record<string, unknown> = { [kind]: paints.length > 0 ? paints : undefined };
  for (const key of kind === "fills" ? ["textRuns", "fillGeometry"] : []) {
    const parts = asList(layer.props[key]).map(asFields);
    const painted = ({ fills }: Fields): boolean => asList(fills).length > 0;
    if (parts.some(painted))
      props[key] = parts.map((part) => (painted(part) ? { ...part, fills: undefined } : part));
  }
  setLook(tx, layer, props as PropsInput);
}

/** Sets a radius or a stroke's width or position, and drops the stored geometry that this outdates. */
export function setOutline(tx: Transaction, layer: Layer, props: PropsInput): void {
  const redrawable =
    isPrimitive(layer) || "path" in layer.props || contours(layer, "fillGeometry").length > 0;
  const outdated = [redrawable && "strokeGeometry", "cornerRadius" in props && "fillGeometry"];
  setLook(tx, layer, { ...props, ...without(layer, outdated) });
}

/** Sets the characters or their font. The stored layout no longer holds, and the box follows the new one. */
export function setText(tx: Transaction, layer: Layer, props: PropsInput): void {
  const { width, height } = measureText({ ...layer.props, ...props });
  const fitted = layer.props.autoWidth === true || layer.props.autoHeight === true;
  tx.set(layer.id, {
    ...props,
    ...without(layer, [
      "glyphs",
      "fillGeometry",
      "strokeGeometry",
      "geometrySize",
      "text" in props && "textRuns",
    ]),
    ...(layer.props.autoWidth === true && width !== layer.width && { width }),
    ...((fitted ? height !== layer.height : height > layer.height) && { height }),
  });
}

function without({ props }: Layer, keys: readonly (string | false)[]): PropsInput {
  return Object.fromEntries(keys.filter((key) => key && key in props).map((key) => [key, undefined]));
}
