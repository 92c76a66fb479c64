import { type Box, IDENTITY, type Matrix, type Size } from "../document/geometry";
import { grown, pixelsIn, transformed, union } from "./boxes";

/** In device pixels. Work is done a cell at a time, so this bounds how far a frame can overrun. */
export const CELL = 256;

interface Stain {
  area: Box;
  /** An edit caused it, so it goes before what panning and zooming left. */
  urgent: boolean;
}

/**
 * The visible canvas, which doubles as the cache of what has been painted. A pan shifts its pixels and a
 * zoom stretches them, at once; it keeps count of the areas that are then left to paint.
 */
export class Surface {
  readonly element: HTMLCanvasElement = document.createElement("canvas");
  readonly context = this.element.getContext("2d") as CanvasRenderingContext2D;
  /** From the page to the pixels as they are. */
  view: Matrix = IDENTITY;
  readonly #spare = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  #stains = new Map<number, Stain>();
  #bounds: Box = { x: 0, y: 0, width: 1, height: 1 };

  get bounds(): Box {
    return this.#bounds;
  }

  get isClean(): boolean {
    return this.#stains.size === 0;
  }

  resize({ width, height }: Size, ratio: number): void {
    const pixels = {
      width: Math.max(1, Math.round(width * ratio)),
      height: Math.max(1, Math.round(height * ratio)),
    };
    if (pixels.width === this.#bounds.width && pixels.height === this.#bounds.height) return;
    const { element, context } = this;
    // Resizing blanks a canvas.
    const old = this.#copy();
    Object.assign(element, pixels);
    context.drawImage(old, 0, 0);
    element.style.width = `${pixels.width / ratio}px`;
    element.style.height = `${pixels.height / ratio}px`;
    this.#bounds = { x: 0, y: 0, ...pixels };
    this.#stains.clear();
    this.#stain(this.#bounds, false);
  }

  /** Blanks the pixels, which are then all left to paint. */
  clear(): void {
    this.context.clearRect(0, 0, this.#bounds.width, this.#bounds.height);
    this.#stain(this.#bounds, false);
  }

  /** The offset is rounded to whole pixels, so that shifting them loses nothing. */
  look(wanted: Matrix): void {
    const before = this.view;
    const view = { ...wanted, e: Math.round(wanted.e), f: Math.round(wanted.f) };
    if (view.a === before.a && view.e === before.e && view.f === before.f) return;
    this.view = view;
    const growth = view.a / before.a;
    const [x, y] = [view.e - before.e * growth, view.f - before.f * growth];
    const { context } = this;
    const old = this.#copy();
    context.save();
    context.setTransform(growth, 0, 0, growth, x, y);
    context.globalCompositeOperation = "copy";
    context.drawImage(old, 0, 0);
    context.restore();

    const { width, height } = this.#bounds;
    const stains = this.#stains.values();
    this.#stains = new Map();
    if (growth !== 1) {
      this.#stain(this.#bounds, false);
      return;
    }
    for (const { area, urgent } of stains) this.#stain({ ...area, x: area.x + x, y: area.y + y }, urgent);
    if (x !== 0) this.#stain({ x: x > 0 ? 0 : width + x, y: 0, width: Math.abs(x), height }, false);
    if (y !== 0) this.#stain({ x: 0, y: y > 0 ? 0 : height + y, width, height: Math.abs(y) }, false);
  }

  /** `area` is on the page. Antialiasing reaches a little beyond it. */
  damage(area: Box, urgent: boolean): void {
    this.#stain(grown(transformed(area, this.view), 2), urgent);
  }

  /** Repaints what is left, edits first and then from the middle outwards, while `more` says so. */
  repaint(paint: (area: Box) => void, more: (urgent: boolean) => boolean): void {
    const { width, height } = this.#bounds;
    const rank = ({ area, urgent }: Stain): number =>
      Math.hypot(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2) - (urgent ? 1e6 : 0);
    for (const [cell, { area, urgent }] of [...this.#stains].sort(([, a], [, b]) => rank(a) - rank(b))) {
      if (!more(urgent)) return;
      this.#stains.delete(cell);
      this.context.clearRect(area.x, area.y, area.width, area.height);
      paint(area);
    }
  }

  /** Drawing a canvas onto itself has the browser allocate a copy each time, which costs more than the copying. */
  #copy(): HTMLCanvasElement {
    const { canvas } = this.#spare;
    const { width, height } = this.element;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#spare.globalCompositeOperation = "copy";
    this.#spare.drawImage(this.element, 0, 0);
    return canvas;
  }

  #stain(box: Box, urgent: boolean): void {
    const whole = pixelsIn(box, this.#bounds);
    if (!whole) return;
    for (let y = whole.y - (whole.y % CELL); y < whole.y + whole.height; y += CELL) {
      for (let x = whole.x - (whole.x % CELL); x < whole.x + whole.width; x += CELL) {
        const area = pixelsIn(whole, { x, y, width: CELL, height: CELL });
        const cell = y * 2 ** 16 + x;
        const known = this.#stains.get(cell);
        if (!area) continue;
        this.#stains.set(cell, {
          area: known ? union(known.area, area) : area,
          urgent: urgent || !!known?.urgent,
        });
      }
    }
  }
}
