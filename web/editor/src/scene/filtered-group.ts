import { BoundsHelper, Group, type ILeaferCanvas, type IRenderOptions } from "leafer-ui";
import type { Shadow } from "./effects";

/** A group that can blur its content or cast its shadow. Leafer does neither for groups. */
export class FilteredGroup extends Group {
  #blur = 0;
  #shadows: readonly Shadow[] = [];
  #reach = 0;

  setFilters(blur: number, shadows: readonly Shadow[]): void {
    this.#blur = blur;
    this.#shadows = shadows;
    const reaches = shadows.map((shadow) => Math.hypot(shadow.x, shadow.y) + shadow.blur * 1.5);
    const reach = blur * 1.5 + Math.max(0, ...reaches);
    if (reach > 0 || this.#reach > 0) this.forceUpdate("bounds");
    this.#reach = reach;
  }

  override __updateRenderSpread(): ReturnType<Group["__updateRenderSpread"]> {
    return this.#reach || super.__updateRenderSpread();
  }

  override __updateRenderBounds(): void {
    super.__updateRenderBounds();
    if (this.#reach > 0) BoundsHelper.spread(this.__layout.renderBounds, this.#reach);
  }

  override __render(canvas: ILeaferCanvas, options: IRenderOptions): void {
    const world = this.__getNowWorld(options);
    const scale = Math.hypot(world.a, world.b) * canvas.pixelRatio;
    if (this.#reach * scale < 1) {
      super.__render(canvas, options);
      return;
    }
    // Content outside the area being repainted bleeds into it, so none of it may be culled.
    const content = canvas.getSameCanvas(false, true);
    super.__render(content, { ...options, bounds: undefined });
    // A design's blur radius is twice the standard deviation that filters take.
    const shadows = this.#shadows.map(
      ({ x, y, blur, color }) =>
        `drop-shadow(${x * scale}px ${y * scale}px ${(blur * scale) / 2}px ${color})`,
    );
    canvas.save();
    canvas.opacity = 1;
    canvas.filter = [...shadows, `blur(${(this.#blur * scale) / 2}px)`].join(" ");
    canvas.copyWorldByReset(content, world, world, this.__.__blendMode, true);
    canvas.restore();
    content.recycle(world);
  }
}
