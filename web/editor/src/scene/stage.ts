import {
  Bounds,
  CanvasManager,
  Group,
  type IGroup,
  type ILeaf,
  type ILeaferCanvas,
  type IUI,
  LayoutEvent,
  Leafer,
  Matrix as LeaferMatrix,
  Platform,
} from "leafer-ui";
import { type Box, invert, type Matrix, overlaps } from "../document/geometry";
import { grown, transformed } from "./boxes";
import { mountedFilters } from "./filters";
import { CELL } from "./surface";

/** In pixels, how much is drawn around a cell so that a blur has something to draw on. Few sizes pool well. */
const MARGINS = [0, 16, 48, 128, 384];
/** Leafer searches the list for each node that it removes, so more than this are removed all at once. */
const MANY_REMOVED = 500;
const MOST_LENT = 16;

/** Leafer's tree, in page coordinates. Leafer lays it out, finds what each change makes dirty, and draws it. */
export class Stage {
  readonly root: IGroup = new Group();
  readonly #leafer = new Leafer({ width: 1, height: 1, start: false, hittable: false });
  readonly #canvases = new CanvasManager();
  readonly #lent: { canvas: ILeaferCanvas; bounds: Bounds }[] = [];
  readonly #dirty: (area: Box) => void;

  constructor(dirty: (area: Box) => void) {
    this.#dirty = dirty;
    const leafer = this.#leafer;
    const { layouter } = leafer;
    leafer.add(this.root);
    leafer.start();
    // The surface decides when to draw, since it keeps the pixels from frame to frame.
    leafer.renderer.destroy();
    // By default one box goes around all changes, which is most of the view when several people edit.
    layouter.getBlocks = ({ list }) => list.filter(isNewlyPlaced).map((node) => layouter.createBlock([node]));
    leafer.on(LayoutEvent.END, ({ data }: LayoutEvent) => {
      for (const { beforeBounds, afterBounds } of data ?? []) {
        this.#report(beforeBounds);
        this.#report(afterBounds);
      }
    });
  }

  setChildren(holder: IGroup, nodes: readonly IUI[]): void {
    // Most changes touch a short stretch of a list, which may be very long.
    const { children } = holder;
    let [start, shared] = [0, 0];
    const shorter = Math.min(children.length, nodes.length);
    while (start < shorter && children[start] === nodes[start]) start++;
    if (start === children.length && start === nodes.length) return;
    while (start + shared < shorter && children.at(-1 - shared) === nodes.at(-1 - shared)) shared++;
    const before = children.slice(start, children.length - shared);
    const after = nodes.slice(start, nodes.length - shared);

    const staying = inSameOrder(before, after);
    const leaving = before.filter((node) => !staying.has(node));
    // A mask that comes, goes or changes places alters what its siblings show.
    const remasked = [before, after].some((list) => list.some((node) => node.mask));
    if (holder.leafer) for (const node of remasked ? children : leaving) this.#report(node.__world);
    if (leaving.length > MANY_REMOVED) {
      holder.removeAll();
      holder.add([...nodes]);
      return;
    }
    for (const node of leaving) holder.remove(node);
    for (const [at, node] of after.entries()) if (!staying.has(node)) holder.add(node, start + at);
  }

  detach(node: IUI): void {
    if (node.leafer) this.#report(node.__world);
    node.remove();
  }

  layOut(): void {
    this.#leafer.updateLayout();
  }

  /** Draws an area of at most a cell. `view` leads from the page to the target's pixels. */
  draw(target: CanvasRenderingContext2D, area: Box, view: Matrix): void {
    const reach = filterReach(transformed(area, invert(view))) * view.a;
    const margin = MARGINS.find((each) => each >= reach) ?? Math.max(...MARGINS);
    const { x, y, width, height } = area;
    // Leafer's shadows, masks and blending work on spare canvases of the size that it draws on.
    const side = CELL + 2 * margin;
    const canvas = this.#canvases.get({ width: side, height: side, pixelRatio: 1 });
    const matrix = new LeaferMatrix({ ...view, e: view.e - x + margin, f: view.f - y + margin });
    const bounds = new Bounds(0, 0, width + 2 * margin, height + 2 * margin);
    canvas.save();
    canvas.clipWorld(bounds);
    canvas.smoothLevel = "high";
    Platform.render?.(this.root, canvas, { matrix: matrix.withScale(view.a, view.d), bounds });
    target.drawImage(canvas.view as HTMLCanvasElement, margin, margin, width, height, x, y, width, height);
    if (margin === 0) this.#lend(canvas, bounds);
    else canvas.recycle(bounds);
  }

  destroy(): void {
    this.root.remove();
    this.#leafer.destroy();
    this.#canvases.destroy();
  }

  /** The target refers to its pixels until the frame ends, and to draw over them sooner would copy them. */
  #lend(canvas: ILeaferCanvas, bounds: Bounds): void {
    this.#lent.push({ canvas, bounds });
    if (this.#lent.length <= MOST_LENT) return;
    const oldest = this.#lent.shift();
    oldest?.canvas.recycle(oldest.bounds);
  }

  #report({ x, y, width, height }: Box): void {
    const area = { x, y, width, height };
    if (width > 0 && height > 0) this.#dirty(grown(area, filterReach(area)));
  }
}

/** Nodes that are in both lists in the same order. Of two that have swapped, the one that went further is left out. */
function inSameOrder(before: readonly IUI[], after: readonly IUI[]): Set<IUI> {
  const kept = new Set<IUI>();
  if (before.length === 0 || after.length === 0) return kept;
  const [was, is] = [before, after].map((list) => new Map(list.map((node, at) => [node, at])));
  for (let [from, to] = [0, 0]; from < before.length && to < after.length; ) {
    const [old, fresh] = [before[from] as IUI, after[to] as IUI];
    const ahead = (is?.get(old) ?? -1) - to;
    const behind = (was?.get(fresh) ?? -1) - from;
    if (old === fresh) kept.add(old);
    if (ahead < 0 || (behind >= 0 && ahead >= behind)) from++;
    else to++;
  }
  return kept;
}

/** Nodes are added, moved or replaced, and never restyled. One that goes with its parent is covered by it. */
function isNewlyPlaced(node: ILeaf): boolean {
  if (!node.__layout.matrixChanged) return false;
  for (let above = node.parent; above; above = above.parent) if (above.__layout.matrixChanged) return false;
  return true;
}

function filterReach(area: Box): number {
  let widest = 0;
  for (const { __world, reach } of mountedFilters)
    if (reach > widest && overlaps(area, __world)) widest = reach;
  return widest;
}
