import type { IBlendMode, IPaint, IUnitPointData } from "leafer-ui";
import { type Box, distance, type Point, type Size } from "../document/geometry";
import {
  asChoice,
  asColor,
  asFields,
  asList,
  asNumber,
  asPair,
  asString,
  type Fields,
  fade,
} from "../document/values";
import type { Picture } from "./images";

/** Gives nothing until the image has arrived. */
export type PictureSource = (hash: string) => Picture | undefined;

export interface PaintTarget {
  /** The layer's size, of which gradients and crops are fractions. */
  size: Size;
  /** The bounds of what is painted, which Leafer measures from. */
  bounds: () => Box;
  picture: PictureSource;
}

const BLEND_MODES: readonly IBlendMode[] = [
  "multiply",
  "screen",
  "overlay",
  "darken",
  "lighten",
  "color-dodge",
  "color-burn",
  "hard-light",
  "soft-light",
  "difference",
  "exclusion",
  "hue",
  "saturation",
  "color",
  "luminosity",
];
const AWAITED_IMAGE = "#8c8c8c33";

export function blendMode(value: unknown): IBlendMode | undefined {
  return BLEND_MODES.find((mode) => mode === value);
}

/** One plain colour comes back as a string, which Leafer draws on a faster path. */
export function toPaints(stored: unknown, target: PaintTarget): string | IPaint[] | undefined {
  const paints = asList(stored).flatMap((entry) => {
    const fields = asFields(entry);
    const paint = fields.hidden === true ? undefined : toPaint(fields, target);
    return paint ? [{ ...paint, blendMode: blendMode(fields.blendMode) }] : [];
  });
  const [first] = paints;
  if (paints.length === 1 && first?.type === "solid" && !first.blendMode) return first.color as string;
  return first && paints;
}

function toPaint(paint: Fields, target: PaintTarget): IPaint | undefined {
  const opacity = asNumber(paint.opacity, 1, 0, 1);
  switch (paint.type) {
    case "solid": {
      const color = asColor(paint.color, "");
      return color ? { type: "solid", color: fade(color, opacity) } : undefined;
    }
    case "linear":
    case "radial":
    case "angular":
    case "diamond":
      return gradient(paint, opacity, target);
    case "image":
      return image(paint, opacity, target);
    default:
      return undefined;
  }
}

function gradient(paint: Fields, opacity: number, { size, bounds }: PaintTarget): IPaint | undefined {
  const stops = asList(paint.stops)
    .map(asFields)
    .map(({ offset, color }) => ({
      offset: asNumber(offset, 0, 0, 1),
      color: fade(asColor(color, "#00000000"), opacity),
    }));
  if (stops.length === 0) return undefined;

  const box = bounds();
  const place = ({ x, y }: Point): IUnitPointData => ({
    type: "px",
    x: x * size.width - box.x,
    y: y * size.height - box.y,
  });
  const start = asPair(paint.from, { x: 0.5, y: paint.type === "linear" ? 0 : 0.5 });
  const end = asPair(paint.to, { x: 0.5, y: 1 });
  const side = asPair(paint.across, { x: start.x - (end.y - start.y), y: start.y + (end.x - start.x) });
  const [from, to, across] = [place(start), place(end), place(side)];
  const width = distance(from, across);
  const length = distance(from, to);
  if (width === 0 || length === 0) return { type: "linear", from, to, stops };

  if (paint.type === "linear") {
    // A canvas draws bands at right angles to the axis, while here they run along `across`.
    const normal = { x: (from.y - across.y) / width, y: (across.x - from.x) / width };
    const reach = (to.x - from.x) * normal.x + (to.y - from.y) * normal.y;
    return {
      type: "linear",
      from,
      to: { ...to, x: from.x + normal.x * reach, y: from.y + normal.y * reach },
      stops,
    };
  }
  // Leafer multiplies `stretch` by the aspect ratio of the bounds.
  const stretch = box.width > 0 ? (width / length) * (box.height / box.width) : 1;
  return { type: paint.type === "angular" ? "angular" : "radial", from, to, stretch, stops };
}

function image(paint: Fields, opacity: number, { size, bounds, picture }: PaintTarget): IPaint {
  const found = picture(asString(paint.hash));
  if (!found) return { type: "solid", color: AWAITED_IMAGE };
  const rotation = Math.round(asNumber(paint.rotation) / 90) * 90;
  const common = { type: "image", ...found, opacity, rotation } as const;
  switch (asChoice(paint.fit, ["fill", "fit", "crop", "tile"], "fill")) {
    case "fill":
      return { ...common, mode: "cover" };
    case "fit":
      return { ...common, mode: "fit" };
    case "tile":
      return { ...common, mode: "repeat", scale: asNumber(paint.scale, 1, 0.01, 100) };
    case "crop": {
      const [a, , , d, e, f] = asList(paint.transform);
      const width = size.width / asNumber(a, 1, 0.001);
      const height = size.height / asNumber(d, 1, 0.001);
      const box = bounds();
      const offset = { x: -asNumber(e) * width - box.x, y: -asNumber(f) * height - box.y };
      return { ...common, mode: "clip", rotation: 0, size: { width, height }, offset };
    }
  }
}
