import { type IBlendMode, type IPaint, type IUnitPointData, MatrixHelper } from "leafer-ui";
import {
  type Box,
  compose,
  distance,
  invert,
  type Matrix,
  multiply,
  type Point,
  type Size,
  scaling,
  translation,
} from "../document/geometry";
import { alphaOf, asColor, asFields, asList, asNumber, asPair, type Fields, fade } from "../document/values";

/** An image or a video, by its key among Leafer's resources. It may have fewer pixels than the original. */
export interface Picture extends Size {
  url: string;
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
const GRADIENTS: readonly unknown[] = ["linear", "radial", "angular", "diamond"];
/** For an image whose average colour is not known. */
const AWAITED_IMAGE = "#8c8c8c33";
/** Each costs a pass over the shape. */
const MOST_PAINTS = 64;

export function blendMode(value: unknown): IBlendMode | undefined {
  return value === undefined ? undefined : BLEND_MODES.find((mode) => mode === value);
}

export function visiblePaints(stored: unknown): Fields[] {
  return asList(stored)
    .slice(0, MOST_PAINTS)
    .map(asFields)
    .filter((paint) => paint.hidden !== true);
}

export function isGradient({ type }: Fields): boolean {
  return GRADIENTS.includes(type);
}

export function isMedia({ type }: Fields): boolean {
  return type === "image" || type === "video";
}

export function isOpaque(paint: Fields): boolean {
  return paint.type === "solid" && !blendMode(paint.blendMode) && averageColor(paint).length === 7;
}

/** With the paint's opacity. Empty if the paint is malformed or of an unknown type. */
export function averageColor(paint: Fields): string {
  let color = "";
  if (paint.type === "solid") color = asColor(paint.color, "");
  else if (isMedia(paint)) color = asColor(paint.color, AWAITED_IMAGE);
  else if (isGradient(paint))
    color = mix(asList(paint.stops).map((stop) => asColor(asFields(stop).color, "#00000000")));
  return color && fade(color, asNumber(paint.opacity, 1, 0, 1));
}

function mix(colors: readonly string[]): string {
  if (colors.length === 0) return "";
  const weight = colors.reduce((sum, color) => sum + alphaOf(color), 0);
  const channel = (at: number): string => {
    const total = colors.reduce(
      (sum, color) => sum + Number.parseInt(color.slice(at, at + 2), 16) * alphaOf(color),
      0,
    );
    return Math.round(total / (weight || 1))
      .toString(16)
      .padStart(2, "0");
  };
  return fade(`#${[1, 3, 5].map(channel).join("")}`, weight / colors.length);
}

/** A node's `fill` or `stroke`. Paints are placed by the layer's `size`, and Leafer measures from `bounds`. */
export function toPaints(
  stored: unknown,
  size: Size,
  bounds: () => Box,
  pictureOf: (paint: Fields) => Picture | undefined,
): string | IPaint[] | undefined {
  const paints = visiblePaints(stored).flatMap((paint): IPaint[] => {
    const color = averageColor(paint);
    if (!color) return [];
    const blend = { blendMode: blendMode(paint.blendMode) };
    if (isGradient(paint)) return [{ ...toGradient(paint, size, bounds()), ...blend }];
    const picture = isMedia(paint) && size.width > 0 && size.height > 0 ? pictureOf(paint) : undefined;
    return [{ ...(picture ? toImage(paint, picture, size, bounds()) : { type: "solid", color }), ...blend }];
  });
  const [first, second] = paints;
  // Leafer has a faster way for a plain colour.
  if (first?.type === "solid" && !first.blendMode && !second) return first.color as string;
  return first && paints;
}

function toImage(paint: Fields, picture: Picture, size: Size, box: Box): IPaint {
  const { x, y, scaleX, scaleY, rotation } = MatrixHelper.getLayout(pictureMatrix(paint, picture, size));
  return {
    type: "image",
    url: picture.url,
    opacity: asNumber(paint.opacity, 1, 0, 1),
    mode: paint.fit === "tile" ? "repeat" : "clip",
    offset: { x: x - box.x, y: y - box.y },
    scale: { x: asNumber(scaleX) || 1, y: asNumber(scaleY) || 1 },
    rotation: asNumber(rotation),
    freeTransform: true,
    // Drawn at once from the picture, and not later from a copy for each zoom.
    changeful: true,
    sync: true,
  };
}

function toGradient(paint: Fields, size: Size, box: Box): IPaint {
  const opacity = asNumber(paint.opacity, 1, 0, 1);
  const stops = asList(paint.stops)
    .map(asFields)
    .map(({ offset, color }) => ({
      offset: asNumber(offset, 0, 0, 1),
      color: fade(asColor(color, "#00000000"), opacity),
    }));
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

/** From a picture's pixels to the coordinates of the layer that it fills. */
function pictureMatrix(paint: Fields, picture: Size, layer: Size): Matrix {
  if (paint.fit === "crop") {
    const [a, b, c, d, e, f] = asList(paint.transform);
    const crop = {
      a: asNumber(a, 1),
      b: asNumber(b),
      c: asNumber(c),
      d: asNumber(d, 1),
      e: asNumber(e),
      f: asNumber(f),
    };
    const toUnit = scaling(1 / picture.width, 1 / picture.height);
    return multiply(scaling(layer.width, layer.height), multiply(invert(crop), toUnit));
  }
  const quarters = Math.round(asNumber(paint.rotation) / 90);
  const turn = compose({ x: 0, y: 0, rotation: quarters * 90, skew: 0, mirrored: false });
  if (paint.fit === "tile") {
    const scale = asNumber(paint.scale, 1, 0.01, 100);
    return multiply(turn, scaling(scale, scale));
  }
  const [width, height] =
    quarters % 2 === 0 ? [picture.width, picture.height] : [picture.height, picture.width];
  const scale = (paint.fit === "fit" ? Math.min : Math.max)(layer.width / width, layer.height / height);
  const centred = multiply(
    scaling(scale, scale),
    translation({ x: -picture.width / 2, y: -picture.height / 2 }),
  );
  return multiply({ ...turn, e: layer.width / 2, f: layer.height / 2 }, centred);
}

/** How long the picture's longer side is on the layer. Until its shape is known, it is taken to be the layer's. */
export function pictureSide(paint: Fields, known: Size | undefined, layer: Size): number {
  // A tile's size is given by the original's pixels.
  if (paint.fit === "tile") return Infinity;
  const picture = known ?? { width: layer.width || 1, height: layer.height || 1 };
  const { a, b, c, d } = pictureMatrix(paint, picture, layer);
  return Math.max(Math.hypot(a, b), Math.hypot(c, d)) * Math.max(picture.width, picture.height);
}
