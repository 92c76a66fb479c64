// Puts one layer's own look on a sheet.
import type { IRenderOptions } from "leafer-ui";
import { IDENTITY, type Matrix, multiply, type Size } from "../document/geometry";
import type { Layer } from "../document/layer";
import { asNumber, type Fields } from "../document/values";
import type { Shadow } from "./effects";
import type { Look, Part } from "./look";
import { isMedia, pictureMatrix } from "./paints";
import { isPlainShape, primitive, type Region } from "./regions";
import type { Sheet } from "./sheet";

/** An image or a video's present frame. It may have fewer pixels than the original. */
export interface Picture extends Size {
  source: CanvasImageSource;
}

/** Where and how large a layer is being drawn. */
export interface Spot {
  sheet: Sheet;
  layer: Layer;
  /** From the layer's coordinates to the sheet's. */
  matrix: Matrix;
  scale: number;
  picture(paint: Fields): Picture | undefined;
}

/** In pixels. A smaller gradient is drawn as its average colour. */
const SMALLEST_GRADIENT = 12;
/** How far aside a shape is drawn, so that only its shadow is seen. */
const ASIDE = 16_384;

export function drawParts(parts: readonly Part[], spot: Spot): void {
  const { sheet } = spot;
  const { context } = sheet;
  for (const part of parts) {
    const { region } = part;
    const plain = region && !region.pen && !region.half && !part.blend && part.paint.type === "solid";
    if (!plain) context.save();
    sheet.place(spot.matrix);
    if (region?.half) clipTo(context, region.half.shape, region.half.keep, spot);
    if (part.blend) context.globalCompositeOperation = part.blend;
    drawPart(part, spot);
    if (!plain) context.restore();
  }
}

function drawPart(part: Part, spot: Spot): void {
  const { sheet, layer, matrix, scale } = spot;
  const { context } = sheet;
  const { region, paint } = part;
  if (part.build && (!region || Math.max(layer.width, layer.height) * scale >= SMALLEST_GRADIENT)) {
    part.node ??= part.build();
    if (part.node.__layout.boundsChanged) part.node.updateLayout();
    const options = { matrix: { ...matrix, scaleX: scale, scaleY: scale } };
    part.node.__render(sheet.leafer, options as IRenderOptions);
    return;
  }
  if (!region) return;
  const { pen } = region;
  const picture = !pen && isMedia(paint) ? spot.picture(paint) : undefined;
  if (picture) {
    drawPicture(picture, paint, region, spot);
  } else if (pen) {
    context.strokeStyle = part.color;
    context.lineWidth = pen.width;
    context.lineCap = pen.cap;
    context.lineJoin = pen.join;
    // Dashes finer than a pixel cost much and show nothing.
    if (pen.dash.some((length) => length * scale >= 1)) context.setLineDash(pen.dash);
    context.stroke(region.path);
  } else {
    context.fillStyle = part.color;
    context.fill(region.path, region.rule);
  }
}

function drawPicture(picture: Picture, paint: Fields, region: Region, { sheet, layer, matrix }: Spot): void {
  const { context } = sheet;
  const placed = pictureMatrix(paint, picture, layer);
  context.globalAlpha *= asNumber(paint.opacity, 1, 0, 1);
  if (paint.fit === "tile") {
    const pattern = context.createPattern(picture.source, "repeat");
    pattern?.setTransform(placed);
    context.fillStyle = pattern ?? "transparent";
    context.fill(region.path, region.rule);
    return;
  }
  context.clip(region.path, region.rule);
  sheet.place(multiply(matrix, placed));
  context.imageSmoothingQuality = "medium";
  context.drawImage(picture.source, 0, 0, picture.width, picture.height);
}

/** A shadow never shows through the shape that casts it. */
export function drawDropShadows({ shape, effects }: Look, spot: Spot): void {
  for (const shadow of effects.shadows) {
    if (!shape || isUnseen(shadow, spot.scale)) continue;
    const { path, rule } = spread(shape, shadow.spread, spot.layer);
    cast(shadow, path, rule, shape, "outside", spot);
  }
}

export function drawInnerShadows({ shape, effects, fills }: Look, spot: Spot): void {
  for (const shadow of effects.innerShadows) {
    if (!shape || fills.length === 0 || isUnseen(shadow, spot.scale)) continue;
    const margin = shadow.blur * 2 + Math.hypot(shadow.x, shadow.y) + 1;
    const around = outside(spread(shape, -shadow.spread, spot.layer), spot.layer, margin);
    cast(shadow, around, "evenodd", shape, "inside", spot);
  }
}

function isUnseen({ x, y, blur, spread }: Shadow, scale: number): boolean {
  return (Math.hypot(x, y) + blur + Math.abs(spread)) * scale < 1;
}

function spread(shape: Region, by: number, layer: Layer): Region {
  return by !== 0 && isPlainShape(layer) ? primitive(layer, by) : shape;
}

function cast(
  shadow: Shadow,
  path: Path2D,
  rule: CanvasFillRule,
  shape: Region,
  side: "inside" | "outside",
  spot: Spot,
): void {
  const { sheet, layer, matrix, scale } = spot;
  const { context } = sheet;
  const aside = ASIDE + (layer.width + layer.height) * scale * 2;
  context.save();
  sheet.place(matrix);
  clipTo(context, shape, side, spot);
  sheet.place(multiply({ ...IDENTITY, e: -aside }, matrix));
  context.shadowColor = shadow.color;
  context.shadowBlur = shadow.blur * scale;
  context.shadowOffsetX = shadow.x * scale + aside;
  context.shadowOffsetY = shadow.y * scale;
  context.fillStyle = "#000000";
  context.fill(path, rule);
  context.restore();
}

function clipTo(
  context: CanvasRenderingContext2D,
  shape: Region,
  side: "inside" | "outside",
  { layer, scale }: Spot,
): void {
  if (side === "inside") context.clip(shape.path, shape.rule);
  else context.clip(outside(shape, layer, ASIDE / scale), "evenodd");
}

function outside(shape: Region, { width, height }: Size, margin: number): Path2D {
  const path = new Path2D(shape.path);
  path.rect(-margin, -margin, width + 2 * margin, height + 2 * margin);
  return path;
}
