// Leafer has no blur, and only its shapes cast shadows. These two nodes add that with canvas filters.
import { Bounds, ChildEvent, Group, type ILeaferCanvas, type IRenderOptions, type IUI } from "leafer-ui";
import { effectsReach, type Shadow } from "./effects";

/** The nodes on show whose pixels depend on those around them. */
export const mountedFilters = new Set<Filter>();

abstract class Filter extends Group {
  /** How far away, on the page, a pixel can affect another. */
  readonly reach: number;

  constructor(children: IUI[], reach: number) {
    super();
    this.reach = reach;
    this.add(children);
    this.on(ChildEvent.MOUNTED, () => mountedFilters.add(this));
    this.on(ChildEvent.UNMOUNTED, () => mountedFilters.delete(this));
  }

  /** Lays `source` on the canvas through a filter, for which lengths are given in pixels. */
  protected lay(source: ILeaferCanvas, canvas: ILeaferCanvas, filter: (scale: number) => string): void {
    const world = this.__nowWorld;
    if (!world) return;
    canvas.resetTransform();
    canvas.clipWorld(new Bounds(world).intersect(canvas.bounds));
    canvas.opacity = 1;
    canvas.filter = filter(Math.abs(world.scaleX));
    canvas.copyWorld(source);
  }
}

/** Blurs its children as one, and gives them one shadow. A design's radius is two standard deviations. */
export class Filtered extends Filter {
  readonly #shadows: readonly Shadow[];
  readonly #radius: number;

  constructor(children: IUI[], shadows: Shadow[], blur: number) {
    super(children, effectsReach({ shadows, blur }));
    this.#shadows = shadows;
    this.#radius = blur;
    this.__layout.renderChange();
  }

  override __updateRenderSpread(): number {
    return this.reach;
  }

  override __updateRenderBounds(): void {
    super.__updateRenderBounds();
    const { renderBounds } = this.__layout;
    Object.assign(renderBounds, new Bounds(renderBounds).spread(this.reach).get());
  }

  override __render(canvas: ILeaferCanvas, options: IRenderOptions): void {
    const content = canvas.getSameCanvas(false, true);
    super.__render(content, options);
    canvas.save();
    this.lay(content, canvas, (scale) => {
      const shadows = this.#shadows.map(
        ({ x, y, blur, color }) =>
          `drop-shadow(${x * scale}px ${y * scale}px ${(blur * scale) / 2}px ${color})`,
      );
      return `${shadows.join(" ")} blur(${(this.#radius * scale) / 2}px)`;
    });
    canvas.restore();
    content.recycle();
  }
}

/** Blurs what has been drawn behind a shape. */
export class Backdrop extends Filter {
  readonly #radius: number;

  constructor(shape: IUI, blur: number) {
    super([shape], effectsReach({ shadows: [], blur }));
    this.#radius = blur;
  }

  override __render(canvas: ILeaferCanvas, options: IRenderOptions): void {
    canvas.save();
    this.__nowWorld = this.__getNowWorld(options);
    this.__clip(canvas, options);
    canvas.blendMode = "copy";
    this.lay(canvas, canvas, (scale) => `blur(${(this.#radius * scale) / 2}px)`);
    canvas.restore();
  }
}
