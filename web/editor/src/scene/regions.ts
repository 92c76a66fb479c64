// The areas and lines of a layer that take paint, in its own coordinates.
import { Ellipse, type IUI, type IUIInputData, Path, Rect } from "leafer-ui";
import { type Box, scaling } from "../document/geometry";
import { contours, cornerRadii, isPrimitive, type Layer, stretch } from "../document/layer";
import { asChoice, asList, asNumber, asString } from "../document/values";
import { appendPath, nativePath, type Piece, parsePath, pathBounds } from "./paths";
import { glyphPieces } from "./text";

export interface Pen {
  width: number;
  cap: CanvasLineCap;
  join: CanvasLineJoin;
  dash: number[];
}

export interface Region {
  path: Path2D;
  rule: CanvasFillRule;
  paints: unknown;
  /** Present if the path is stroked and not filled. */
  pen?: Pen;
  /** Only what lies on one side of this shape is drawn. */
  half?: { shape: Region; keep: "inside" | "outside" };
  /** The same shape for Leafer, and the bounds from which it measures gradients. */
  node(style: (bounds: Box) => IUIInputData): IUI;
}

/** Nothing for text that has no stored glyphs, which Leafer lays out. */
export function fillRegions(layer: Layer): Region[] | undefined {
  const { type, props } = layer;
  if (type === "text") {
    const runs = glyphPieces(layer);
    return runs && [...runs].map(([paints, pieces]) => joined(pieces, false, paints));
  }
  if (type === "group" || type === "slice") return [];
  const regions = stored(layer, "fillGeometry", props.fills);
  // A vector's box is not its shape, and painting it would cover its neighbours.
  const shapeless = type === "line" || type === "vector" || type === "boolean";
  return regions.length > 0 || shapeless ? regions : [primitive(layer, 0, props.fills)];
}

export function strokeRegions(layer: Layer, fills: readonly Region[]): Region[] {
  const { type, props, width, height } = layer;
  const paints = props.strokes;
  if (asList(paints).length === 0 || type === "group" || type === "slice") return [];
  const align = asChoice(props.strokeAlign, ["inside", "outside"], "center");
  const shape = fills.length > 1 ? merged(fills) : fills[0];
  const half = shape && align !== "center" ? { shape, keep: align } : undefined;
  const outlines = stored(layer, "strokeGeometry", paints);
  if (outlines.length > 0) return outlines.map((region) => ({ ...region, paints, half }));

  const pen: Pen = {
    width: asNumber(props.strokeWidth, 1, 0),
    cap: asChoice(props.strokeCap, ["round", "square"], "butt"),
    join: asChoice(props.strokeJoin, ["round", "bevel"], "miter"),
    dash: asList(props.strokeDash).map((length) => asNumber(length, 1, 0.1)),
  };
  if (pen.width === 0) return [];
  if (type === "line")
    return [{ ...joined([{ text: `M0 0L${width} 0`, matrix: scaling(1, 1) }], false, paints), pen }];
  if (asString(props.path)) return [{ ...stretched(layer, asString(props.path), false, paints), pen }];
  if (isPlainShape(layer) && pen.width < Math.min(width, height)) {
    const outset = { inside: -pen.width / 2, center: 0, outside: pen.width / 2 }[align];
    return [{ ...primitive(layer, outset, paints), pen }];
  }
  return fills.map((region) => ({
    ...region,
    paints,
    half,
    pen: half ? { ...pen, width: pen.width * 2 } : pen,
  }));
}

/** Its size and radii describe it, so it can be drawn larger or smaller by any amount. */
export function isPlainShape(layer: Layer): boolean {
  if (!isPrimitive(layer) || layer.type === "line") return false;
  return asList(layer.props.fillGeometry).length === 0 || stretch(layer).resized;
}

/** The layer's box or ellipse, pushed out by `outset` on every side. */
export function primitive(layer: Layer, outset: number, paints?: unknown): Region {
  const [width, height] = [Math.max(0, layer.width + 2 * outset), Math.max(0, layer.height + 2 * outset)];
  const box = { x: -outset, y: -outset, width, height };
  const radii =
    layer.props.cornerRadius && cornerRadii(layer).map((each) => each && Math.max(0, each + outset));
  const path = new Path2D();
  const round = layer.type === "ellipse";
  if (round) path.ellipse(layer.width / 2, layer.height / 2, width / 2, height / 2, 0, 0, 2 * Math.PI);
  else if (Array.isArray(radii)) path.roundRect(box.x, box.y, width, height, radii);
  else path.rect(box.x, box.y, width, height);
  const node: Region["node"] = (style) =>
    round
      ? new Ellipse({ ...box, ...style(box) })
      : new Rect({ ...box, ...style(box), cornerRadius: Array.isArray(radii) ? radii : undefined });
  return { path, rule: "nonzero", paints, node };
}

export function merged([first, ...rest]: readonly Region[]): Region | undefined {
  if (!first || rest.length === 0) return first;
  const path = new Path2D(first.path);
  for (const region of rest) path.addPath(region.path);
  return { ...first, path };
}

function stored(layer: Layer, key: "fillGeometry" | "strokeGeometry", paints: unknown): Region[] {
  // Stretching would distort a primitive's corners and stroke, so a resized one is drawn afresh.
  if (!layer.props[key] || (isPrimitive(layer) && stretch(layer).resized)) return [];
  return contours(layer, key).map(({ path, evenOdd, fills }) =>
    stretched(layer, path, evenOdd, fills ?? paints),
  );
}

function stretched(layer: Layer, text: string, evenOdd: boolean, paints: unknown): Region {
  const scale = stretch(layer);
  return joined([{ text, matrix: scaling(scale.x, scale.y) }], evenOdd, paints);
}

function joined(pieces: readonly Piece[], evenOdd: boolean, paints: unknown): Region {
  const rule = evenOdd ? "evenodd" : "nonzero";
  const node: Region["node"] = (style) => {
    const data: number[] = [];
    for (const { text, matrix } of pieces) appendPath(data, parsePath(text), matrix);
    return new Path({ path: data, windingRule: rule, ...style(pathBounds(data)) });
  };
  return { path: nativePath(pieces), rule, paints, node };
}
