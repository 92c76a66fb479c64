import { CanvasManager, type ILeaferCanvas, LeaferCanvas } from "leafer-ui";
import type { Matrix, Size } from "../document/geometry";

/** A canvas that both we and Leafer can draw on, measured in device pixels. */
export class Sheet {
  readonly element: HTMLCanvasElement;
  readonly context: CanvasRenderingContext2D;
  readonly leafer: ILeaferCanvas;

  constructor({ width, height }: Size) {
    this.leafer = new LeaferCanvas({ width, height, pixelRatio: 1 }, new CanvasManager());
    this.element = this.leafer.view as HTMLCanvasElement;
    this.context = this.element.getContext("2d") as CanvasRenderingContext2D;
  }

  place({ a, b, c, d, e, f }: Matrix): void {
    this.context.setTransform(a, b, c, d, e, f);
  }
}

const SMALLEST = 32;
const KEPT_PER_SIZE = 4;
const spare = new Map<number, Sheet[]>();

/** Lends a blank sheet of at least this size. */
export function withSheet(size: Size, use: (sheet: Sheet) => void): void {
  const side = Math.max(SMALLEST, 2 ** Math.ceil(Math.log2(Math.max(size.width, size.height))));
  const kept = spare.get(side) ?? [];
  spare.set(side, kept);
  const sheet = kept.pop() ?? new Sheet({ width: side, height: side });
  use(sheet);
  sheet.context.resetTransform();
  sheet.context.clearRect(0, 0, side, side);
  if (kept.length < KEPT_PER_SIZE) kept.push(sheet);
}
