import { CanvasManager, type ILeaferCanvas, type IUI, Matrix, Platform, Rect } from "leafer-ui";
import type { Box } from "../document/geometry";
import type { Layer } from "../document/layer";
import { asFields, asList } from "../document/values";
import { blendMode, isOpaque, visiblePaints } from "./paints";

const MOST_PIXELS = 4e6;

/** A bitmap that stands in for a frame's nodes while it is dragged. It keeps to whole pixels. */
export class Sprite extends Rect {
  /** In pixels per unit. */
  readonly resolution: number;
  readonly #bitmap: ILeaferCanvas;

  /** `root` must have no parent. `extent` is in the coordinates in which `root` is placed. */
  constructor(root: IUI, extent: Box, scale: number) {
    super({ ...extent });
    this.resolution = scale;
    const [width, height] = [Math.ceil(extent.width * scale), Math.ceil(extent.height * scale)];
    this.#bitmap = new CanvasManager().get({ width, height, pixelRatio: 1 });
    this.#bitmap.smoothLevel = "high";
    const matrix = new Matrix(scale, 0, 0, scale, -extent.x * scale, -extent.y * scale);
    root.updateLayout();
    Platform.render?.(root, this.#bitmap, { matrix: matrix.withScale(scale, scale) });
  }

  override __draw(canvas: ILeaferCanvas): void {
    const { a, b, c, d, e, f } = canvas.worldTransform;
    const scale = this.resolution;
    canvas.setTransform(a / scale, b / scale, c / scale, d / scale, Math.round(e), Math.round(f));
    canvas.copyWorld(this.#bitmap);
  }
}

/** An opaque frame that clips looks the same wherever it is put. */
export function suitsSprite({ clip, mask, props }: Layer, extent: Box, scale: number): boolean {
  const pixels = extent.width * extent.height * scale * scale;
  if (!clip || mask || pixels > MOST_PIXELS || !visiblePaints(props.fills).some(isOpaque)) return false;
  const blending = [props, ...asList(props.effects).map(asFields)];
  return !blending.some((each) => blendMode(each.blendMode) || each.type === "backgroundBlur");
}
