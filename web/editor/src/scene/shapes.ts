// A layer's geometry as attributes of Leafer nodes, in the layer's own coordinates.
import type { IUIInputData } from "leafer-ui";
import { type Box, scaling } from "../document/geometry";
import { contours, cornerRadii, isPrimitive, type Layer, stretch } from "../document/layer";
import { asString } from "../document/values";
import { appendPath, type PathData, parsePath, pathBounds } from "./paths";
import { glyphPaths, textStyle } from "./text";

export interface Shape {
  kind: "rect" | "ellipse" | "path" | "text";
  attributes: IUIInputData & { path?: PathData };
  /** As the document stores them. */
  paints: unknown;
}

/** The areas that a layer's fills cover. */
export function fillShapes(layer: Layer): Shape[] {
  const { type, props } = layer;
  if (type === "group" || type === "slice") return [];
  if (type === "text") return textShapes(layer);
  const shapes = storedShapes(layer, "fillGeometry", props.fills);
  // A vector's box is not its shape, and painting it would cover its neighbours.
  const shapeless = type === "line" || type === "vector" || type === "boolean";
  return shapes.length > 0 || shapeless ? shapes : [plainShape(layer)];
}

/** The areas that an importer has worked out for the strokes. */
export function strokeOutlines(layer: Layer): Shape[] {
  return storedShapes(layer, "strokeGeometry", undefined);
}

/** The line to stroke, where that is not the edge of the fill. */
export function centreLine(layer: Layer): Shape | undefined {
  if (layer.type === "line" && !asString(layer.props.path))
    return pathShape(parsePath(`M0 0H${layer.width}`), false, undefined);
  const path = stretched(layer, asString(layer.props.path));
  return path.length > 0 ? pathShape(path, false, undefined) : undefined;
}

export function plainShape(layer: Layer): Shape {
  const { type, width, height, props } = layer;
  if (type === "ellipse") return { kind: "ellipse", attributes: { width, height }, paints: props.fills };
  const radii = props.cornerRadius ? { cornerRadius: cornerRadii(layer) } : undefined;
  return { kind: "rect", attributes: { width, height, ...radii }, paints: props.fills };
}

function pathShape(path: PathData, evenOdd: boolean, paints: unknown): Shape {
  return { kind: "path", attributes: { path, windingRule: evenOdd ? "evenodd" : "nonzero" }, paints };
}

/** One shape that covers them all. */
export function merged(shapes: readonly Shape[]): Shape | undefined {
  const [first, second] = shapes;
  if (!first || !second) return first;
  const path = shapes.flatMap(({ attributes }) => attributes.path ?? []);
  return { ...first, attributes: { ...first.attributes, path } };
}

/** The box from which Leafer measures a gradient or an image. */
export function boundsOf({ attributes: { path, width = 0, height = 0 } }: Shape): Box {
  return path ? pathBounds(path) : { x: 0, y: 0, width, height };
}

function textShapes(layer: Layer): Shape[] {
  const { props, width, height } = layer;
  const runs = glyphPaths(layer);
  if (runs) return [...runs].map(([paints, path]) => pathShape(path, false, paints));
  if (!asString(props.text)) return [];
  const attributes = { ...textStyle(props), width: width || undefined, height: height || undefined };
  return [{ kind: "text", attributes: attributes as Shape["attributes"], paints: props.fills }];
}

function storedShapes(layer: Layer, key: "fillGeometry" | "strokeGeometry", paints: unknown): Shape[] {
  // Stretching would distort a primitive's corners and stroke, so a resized one is drawn afresh.
  if (!layer.props[key] || (isPrimitive(layer) && stretch(layer).resized)) return [];
  return contours(layer, key)
    .map(({ path, evenOdd, fills }) => pathShape(stretched(layer, path), evenOdd, fills ?? paints))
    .filter(({ attributes }) => attributes.path?.length);
}

function stretched(layer: Layer, text: string): PathData {
  const { x, y } = stretch(layer);
  return x === 1 && y === 1 ? parsePath(text) : appendPath([], parsePath(text), scaling(x, y));
}
