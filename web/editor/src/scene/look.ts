import { type IUI, Text } from "leafer-ui";
import type { Layer } from "../document/layer";
import { asColor, asFields, asList, asNumber, asString, type Fields, fade } from "../document/values";
import { type Effects, readEffects, type Shadow } from "./effects";
import { averageColor, blendMode, isGradient, isMedia, toGradient, visiblePaints } from "./paints";
import { fillRegions, merged, primitive, type Region, strokeRegions } from "./regions";
import { textStyle } from "./text";

/** One paint on one region. */
export interface Part {
  /** Absent for text that Leafer lays out. */
  region: Region | undefined;
  paint: Fields;
  /** Exact for a solid paint. It stands in for the others while they are tiny or have not arrived. */
  color: string;
  blend: GlobalCompositeOperation | undefined;
  /** Builds the Leafer node, for the paints that need one. */
  build: (() => IUI) | undefined;
  node?: IUI;
}

/** What a layer itself draws, in its own coordinates: fills lie behind its children, strokes in front. */
export interface Look {
  fills: Part[];
  strokes: Part[];
  /** Its filled area, if it has a shape. */
  shape: Region | undefined;
  effects: Effects;
  /** The drop shadows that everything in the layer casts, where the shape alone would not do. */
  contentShadows: readonly Shadow[];
}

const COMPONENT_COLOR = "#9747ff";

export function lookOf(layer: Layer): Look {
  const { props } = layer;
  const regions = fillRegions(layer);
  const fills = regions ? regions.flatMap((region) => partsOf(layer, region)) : textParts(layer);
  const strokes = strokeRegions(layer, regions ?? []).flatMap((region) => partsOf(layer, region));
  const shape = merged(regions ?? []);
  const effects = readEffects(layer);
  // A stroke that reaches beyond the fill is part of what casts the shadow. Only a shape's shadow can spread.
  const overhang = strokes.length > 0 && props.strokeAlign !== "inside";
  const spreads = effects.shadows.some(({ spread }) => spread !== 0);
  const byContent = !shape || fills.length === 0 || (overhang && !spreads);
  if (!byContent) return { fills, strokes, shape, effects, contentShadows: [] };
  return { fills, strokes, shape, effects: { ...effects, shadows: [] }, contentShadows: effects.shadows };
}

/** A crossed box, for an instance that cannot be derived. */
export function placeholderLook(layer: Layer): Look {
  const [width, height] = [layer.width || 100, layer.height || 100];
  const plain = { ...layer, width, height, props: {} };
  const box = primitive(plain, 0, [{ type: "solid", color: fade(COMPONENT_COLOR, 0.1) }]);
  const path = new Path2D(`M0 0H${width}V${height}H0ZM0 0L${width} ${height}M${width} 0L0 ${height}`);
  const cross: Region = {
    ...box,
    path,
    paints: [{ type: "solid", color: COMPONENT_COLOR }],
    pen: { width: 1, cap: "butt", join: "miter", dash: [4, 4] },
  };
  const [fills, strokes] = [partsOf(plain, box), partsOf(plain, cross)];
  return { fills, strokes, shape: box, effects: readEffects(plain), contentShadows: [] };
}

/** The colour of a layer's own paint from far away, or an empty string. */
export function tintOf({ type, props, opacity }: Layer): string {
  const regional = asFields(asList(props.fillGeometry)[0]).fills;
  const fill = visiblePaints(regional ?? props.fills).at(-1);
  const paint = fill ?? visiblePaints(props.strokes).at(-1);
  const color = paint && type !== "group" && averageColor(paint);
  if (!color) return "";
  // Roughly how much of its box each kind covers.
  const cover = type === "text" ? 0.3 : !fill ? 0.25 : props.fillGeometry || type === "ellipse" ? 0.7 : 1;
  return fade(color, cover * opacity);
}

function partsOf(layer: Layer, region: Region): Part[] {
  const { pen } = region;
  return visiblePaints(region.paints).flatMap((paint) => {
    const color = averageColor(paint);
    if (!color) return [];
    const build = (): IUI =>
      region.node((bounds) => {
        const paints = [toGradient(paint, layer, bounds)];
        if (!pen) return { fill: paints };
        const strokeCap = pen.cap === "butt" ? "none" : pen.cap;
        const style = { strokeWidth: pen.width, strokeJoin: pen.join, dashPattern: pen.dash };
        return { ...style, stroke: paints, strokeAlign: "center", strokeCap };
      });
    return {
      region,
      paint,
      color,
      blend: blendMode(paint.blendMode),
      build: isGradient(paint) ? build : undefined,
    };
  });
}

function textParts(layer: Layer): Part[] {
  const { props, width, height } = layer;
  if (!asString(props.text)) return [];
  return visiblePaints(props.fills).flatMap((paint) => {
    const color = isMedia(paint)
      ? fade(asColor(paint.color, "#8c8c8c"), asNumber(paint.opacity, 1, 0, 1))
      : averageColor(paint);
    if (!color) return [];
    const build = (): IUI => {
      const fill = isGradient(paint) ? [toGradient(paint, layer, { x: 0, y: 0, width, height })] : color;
      return new Text({ ...textStyle(props), width: width || undefined, height: height || undefined, fill });
    };
    return { region: undefined, paint, color, blend: blendMode(paint.blendMode), build };
  });
}
