import { Ellipse, Group, type IUI, type IUIInputData, Path, PathCommandMap, Rect, Text } from "leafer-ui";
import { type Box, scaling } from "../document/geometry";
import { type Contour, contours, cornerRadii, isPrimitive, type Layer, stretch } from "../document/layer";
import { asChoice, asList, asNumber, asString } from "../document/values";
import { type PictureSource, toPaints } from "./paints";
import { appendPath, type PathData, parsePath, pathBounds } from "./paths";
import { glyphPaths, textStyle } from "./text";

/** What a layer itself draws, in its own coordinates: fills lie behind its children, strokes in front. */
export interface Parts {
  fills: IUI[];
  strokes: IUI[];
}

const { M, L, Z } = PathCommandMap;

export function drawParts(layer: Layer, picture: PictureSource): Parts {
  const painter = new Painter(layer, picture);
  if (layer.type === "group" || layer.type === "slice") return { fills: [], strokes: [] };
  if (layer.type === "text") return { fills: painter.text(), strokes: [] };
  return { fills: painter.fills(), strokes: painter.strokes() };
}

/** Stands in for an instance that cannot be derived. */
export function placeholder({ width, height }: Layer): IUI {
  const [w, h] = [width || 100, height || 100];
  const path = [M, 0, 0, L, w, 0, L, w, h, L, 0, h, Z, M, 0, 0, L, w, h, M, w, 0, L, 0, h];
  return new Path({ path, fill: "#9747ff1a", stroke: "#9747ff", dashPattern: [4, 4] });
}

class Painter {
  readonly #layer: Layer;
  readonly #picture: PictureSource;
  readonly #box: Box;
  /** Stretching would distort a primitive's corners and stroke, so a resized one is drawn afresh. */
  readonly #stored: boolean;

  constructor(layer: Layer, picture: PictureSource) {
    this.#layer = layer;
    this.#picture = picture;
    this.#box = { x: 0, y: 0, width: layer.width, height: layer.height };
    this.#stored = !(isPrimitive(layer) && stretch(layer).resized);
  }

  fills(): IUI[] {
    const { props, type } = this.#layer;
    const regions = this.#contours("fillGeometry");
    if (regions.length > 0)
      return regions.flatMap((region) => this.#region(region, region.fills ?? props.fills));
    const fill = this.#paints(props.fills);
    // A mask with no paint still has a shape.
    return (fill || this.#layer.mask) && type !== "line" ? this.#primitive({ fill }) : [];
  }

  strokes(): IUI[] {
    const { props, type, width } = this.#layer;
    const stroke = this.#paints(props.strokes);
    if (!stroke) return [];
    const align = asChoice(props.strokeAlign, ["inside", "outside"], "center");
    const outlines = this.#contours("strokeGeometry").flatMap((each) => this.#region(each, props.strokes));
    if (outlines.length > 0) return align === "center" ? outlines : this.#halved(outlines, align);

    const style: IUIInputData = {
      stroke,
      strokeWidth: asNumber(props.strokeWidth, 1, 0),
      strokeCap: asChoice(props.strokeCap, ["round", "square"], "none"),
      strokeJoin: asChoice(props.strokeJoin, ["round", "bevel"], "miter"),
      dashPattern: asList(props.strokeDash).map((length) => asNumber(length, 1, 0.1)),
    };
    if (style.strokeWidth === 0) return [];
    if (type === "line") return [new Path({ ...style, path: [M, 0, 0, L, width, 0] })];
    const regions = this.#contours("fillGeometry");
    const centreLine = this.#path(asString(props.path));
    if (centreLine.length > 0) return [new Path({ ...style, path: centreLine })];
    style.strokeAlign = align;
    if (regions.length === 0) return this.#primitive(style);
    return regions.map(({ path }) => new Path({ ...style, path: this.#path(path) }));
  }

  /** The stored outline of an inside or outside stroke is a centred one of twice the width. */
  #halved(outlines: IUI[], keep: "inside" | "outside"): IUI[] {
    const regions = this.#contours("fillGeometry");
    const path = regions.flatMap((region) => this.#path(region.path));
    const windingRule = regions[0]?.evenOdd ? "evenodd" : "nonzero";
    const [shape] = path.length > 0 ? [new Path({ path, windingRule })] : this.#primitive({});
    if (!shape) return outlines;
    shape.set(keep === "inside" ? { mask: "path" } : { eraser: "pixel", fill: "#000000" });
    return [new Group({ children: keep === "inside" ? [shape, ...outlines] : [...outlines, shape] })];
  }

  text(): IUI[] {
    const { props, width, height } = this.#layer;
    const glyphs = glyphPaths(this.#layer);
    if (glyphs) return [...glyphs].flatMap(([fills, path]) => this.#filled(path, fills, false));
    const fill = this.#paints(props.fills);
    return fill
      ? [new Text({ ...textStyle(props), width: width || undefined, height: height || undefined, fill })]
      : [];
  }

  #primitive(style: IUIInputData): IUI[] {
    const layer = this.#layer;
    const sized = { ...style, width: layer.width, height: layer.height };
    if (layer.type === "ellipse") return [new Ellipse(sized)];
    // A vector's box is not its shape, and painting it would cover its neighbours.
    if (["vector", "boolean"].includes(layer.type)) return [];
    const radii = cornerRadii(layer);
    return [new Rect({ ...sized, cornerRadius: radii.some(Boolean) ? radii : undefined })];
  }

  #contours(key: "fillGeometry" | "strokeGeometry"): Contour[] {
    return this.#stored ? contours(this.#layer, key) : [];
  }

  #path(text: string): PathData {
    const scale = stretch(this.#layer);
    return appendPath([], parsePath(text), scaling(scale.x, scale.y));
  }

  #region(contour: Contour, paints: unknown): IUI[] {
    return this.#filled(this.#path(contour.path), paints, contour.evenOdd);
  }

  #filled(path: PathData, paints: unknown, evenOdd: boolean): IUI[] {
    if (path.length === 0) return [];
    const fill = this.#paints(paints, () => pathBounds(path));
    return fill || this.#layer.mask
      ? [new Path({ path, fill, windingRule: evenOdd ? "evenodd" : "nonzero" })]
      : [];
  }

  #paints(stored: unknown, bounds: () => Box = () => this.#box): ReturnType<typeof toPaints> {
    return toPaints(stored, { size: this.#box, bounds, picture: this.#picture });
  }
}
