import { capitalised } from "../letters";
import { compose, type Matrix, type Placement, type Size } from "./geometry";
import { asFields, asList, asNumber, asPair, asString, type Fields } from "./values";

/** An object's common properties, checked and with their defaults filled in. */
export interface Layer extends Placement, Size {
  readonly id: string;
  readonly parent: string;
  readonly type: string;
  readonly name: string;
  readonly hidden: boolean;
  readonly locked: boolean;
  readonly clip: boolean;
  readonly mask: boolean;
  readonly opacity: number;
  /** From the layer's own coordinates to its parent's. */
  readonly matrix: Matrix;
  readonly props: Fields;
}

export interface Contour {
  path: string;
  evenOdd: boolean;
  /** Present where this region has paints of its own. */
  fills: unknown;
}

export const DEFAULT_BACKGROUND = "#f5f5f5";

const FRAMES = new Set(["frame", "section", "component", "componentSet"]);
const PRIMITIVES = new Set([...FRAMES, "instance", "rectangle", "ellipse", "line"]);

/** These say where a component itself sits and how it is listed, so its instances don't take them. */
const NOT_INHERITED = new Set(["name", "x", "y", "rotation", "skew", "mirrored", "hidden", "locked", "mask"]);

export function readLayer(id: string, parent: string, props: Fields): Layer {
  const placement: Placement = {
    x: asNumber(props.x),
    y: asNumber(props.y),
    rotation: asNumber(props.rotation),
    skew: asNumber(props.skew, 0, -89, 89),
    mirrored: props.mirrored === true,
  };
  const type = asString(props.type, "layer");
  return {
    ...placement,
    id,
    parent,
    type,
    name: asString(props.name) || defaultName(type, props),
    width: asNumber(props.width, 0, 0),
    height: asNumber(props.height, 0, 0),
    hidden: props.hidden === true,
    locked: props.locked === true,
    clip: props.clip === true,
    mask: props.mask === true,
    opacity: asNumber(props.opacity, 1, 0, 1),
    matrix: compose(placement),
    props,
  };
}

/** An instance's properties: its component's, under its own. */
export function inherit(component: Fields, instance: Fields): Fields {
  const inherited = Object.entries(component).filter(([key]) => !NOT_INHERITED.has(key));
  return { ...Object.fromEntries(inherited), ...instance };
}

function defaultName(type: string, props: Fields): string {
  const text = type === "text" ? asString(props.text).slice(0, 80).trim() : "";
  return text || capitalised(type);
}

/** A container with a size of its own, which layers can be drawn or dropped into. */
export function isFrame(layer: Layer): boolean {
  return FRAMES.has(layer.type);
}

/** A shape that its size, radius and stroke describe without stored geometry. */
export function isPrimitive(layer: Layer): boolean {
  return PRIMITIVES.has(layer.type);
}

/** Its stored children, if it has any, are not what is drawn. */
export function hidesChildren(layer: Layer): boolean {
  return (
    layer.type === "instance" || (layer.type === "boolean" && contours(layer, "fillGeometry").length > 0)
  );
}

export function contours(layer: Layer, key: "fillGeometry" | "strokeGeometry"): Contour[] {
  return asList(layer.props[key])
    .map(asFields)
    .map(({ path, evenOdd, fills }) => ({ path: asString(path), evenOdd: evenOdd === true, fills }))
    .filter(({ path }) => path !== "");
}

/** How far the layer has been stretched since its geometry and glyphs were made. */
export function stretch(layer: Layer): { x: number; y: number; resized: boolean } {
  const made = asPair(layer.props.geometrySize, { x: layer.width, y: layer.height });
  return {
    x: made.x > 0 ? layer.width / made.x : 1,
    y: made.y > 0 ? layer.height / made.y : 1,
    resized: Math.abs(made.x - layer.width) > 0.05 || Math.abs(made.y - layer.height) > 0.05,
  };
}

/** Clockwise from the top left. */
export function cornerRadii(layer: Layer): number[] {
  const stored = layer.props.cornerRadius;
  const largest = Math.min(layer.width, layer.height) / 2;
  return [0, 1, 2, 3].map((at) => asNumber(Array.isArray(stored) ? stored[at] : stored, 0, 0, largest));
}
