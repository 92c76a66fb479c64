import type { IGroup, IUI } from "leafer-ui";
import { type Box, encloses, invert, overlaps } from "../document/geometry";
import type { Layer } from "../document/layer";
import { asString, type Fields } from "../document/values";
import { grown, intersection, transformed } from "./boxes";
import type { Built, Item } from "./item";
import { nodesOf, place, placeholderOf } from "./nodes";
import type { Picture } from "./paints";
import { COARSE, FINE, isSpeck, speckOf } from "./specks";
import { Sprite, suitsSprite } from "./sprite";
import type { Stage } from "./stage";
import type { Tree } from "./tree";

export interface Resources {
  picture(paint: Fields, item: Item, scale: number): Picture | undefined;
  font(family: string): void;
}

/** A frame builds this many layers however long they take, so a simple page never appears in pieces. */
const LEAST_BUILT = 64;
/** A layer is being dragged from this step on, until it has rested so long. */
const DRAG = { steps: 3, restMs: 400 };
const MOST_SPRITES = 8;

/** Keeps on the stage the nodes of the layers in view, and no others. */
export class Builder {
  /** It has built text that has no stored glyphs. */
  hasUsedFonts = false;
  /** Left out while a text field stands in its place. */
  concealed: string | undefined;
  /** The page's components are still on their way, so an instance without one is not broken yet. */
  awaitsComponents = true;
  /** How many instances in view were left out for that reason. */
  awaited = 0;
  readonly #tree: Tree;
  readonly #stage: Stage;
  readonly #resources: Resources;
  readonly #dragged = new Set<Item>();
  #scale = 1;
  #deadline = 0;
  #built = 0;
  /** How many layers are left for a later frame. */
  #postponed = 0;

  constructor(tree: Tree, stage: Stage, resources: Resources) {
    this.#tree = tree;
    this.#stage = stage;
    this.#resources = resources;
  }

  /** Bitmaps stand in for some layers, and a later `build` will put their nodes back. */
  get hasSprites(): boolean {
    return this.#dragged.size > 0;
  }

  /** `view` is on the page, and `scale` in pixels per unit. Returns whether it has finished in time. */
  build(view: Box, scale: number, deadline: number): boolean {
    this.#scale = scale;
    this.#deadline = deadline;
    this.#built = this.#postponed = this.awaited = 0;
    for (const item of this.#dragged) {
      const motion = item.built?.motion;
      if (motion?.sprite?.resolution === scale && performance.now() - motion.at < DRAG.restMs) continue;
      this.#dragged.delete(item);
      this.#tree.unsettle(item);
    }
    this.#fill(this.#stage.root, this.#tree.children(this.#tree.root), view);
    return this.#postponed === 0;
  }

  #fill(holder: IGroup, items: readonly Item[], view: Box): void {
    const nodes: IUI[] = [];
    /** What the last mask leaves of the view. */
    let open: Box | undefined = view;
    for (const item of items) {
      const { hidden, mask, opacity } = item.layer;
      if (hidden) continue;
      if (mask) open = view;
      if (!open) continue;
      const extent = this.#tree.extent(item, this.#scale);
      const shown: boolean = opacity > 0 && overlaps(open, extent) && !this.#isConcealed(item);
      const node: IUI | undefined = shown ? this.#visit(item, extent, open) : undefined;
      if (node) nodes.push(node);
      if (mask) open = node && intersection(view, extent);
    }
    this.#stage.setChildren(holder, nodes);
  }

  #visit(item: Item, extent: Box, view: Box): IUI | undefined {
    const scale = this.#scale;
    // Any change inside a layer gives it a new extent.
    if (item.built?.wholeAt === scale && item.built.extent === extent) return item.built.root;
    const missing = this.#postponed + this.awaited;
    const built = this.#update(item, extent);
    if (!built) {
      this.#postponed++;
      return undefined;
    }
    if (item.broken && this.awaitsComponents) {
      this.awaited++;
      return undefined;
    }
    built.extent = extent;
    built.wholeAt = 0;
    const sprite = this.#spriteOf(item, built);
    if (sprite) return sprite;
    if (built.holder) {
      const inner = innerView(item, view);
      this.#fill(built.holder, inner ? this.#tree.children(item) : [], inner ?? view);
    }
    const whole = !built.holder || (missing === this.#postponed + this.awaited && encloses(view, extent));
    built.wholeAt = whole ? scale : 0;
    return built.root;
  }

  #spriteOf(item: Item, { root, holder, motion, extent }: Built): IUI | undefined {
    if (!root || !holder || !motion || motion.steps < DRAG.steps) return undefined;
    if (!motion.sprite) {
      const inner = innerView(item, extent);
      if (!inner || this.#dragged.size >= MOST_SPRITES || !suitsSprite(item.layer, extent, this.#scale))
        return undefined;
      const missing = this.#postponed + this.awaited;
      this.#fill(holder, this.#tree.children(item), inner);
      if (missing !== this.#postponed + this.awaited) return root;
      this.#stage.detach(root);
      motion.sprite = new Sprite(root, extent, this.#scale);
      this.#dragged.add(item);
    }
    return Object.assign(motion.sprite, { x: extent.x, y: extent.y });
  }

  /** Nothing if the layer needs new nodes and the time is up. */
  #update(item: Item, extent: Box): Built | undefined {
    const { layer, built } = item;
    const scale = this.#scale;
    const speck = isSpeck(layer, extent, scale, this.#tree.isSmall ? FINE : COARSE);
    if (built?.speck && speck && built.extent === extent) return built;
    if (built && !built.speck && !speck && this.#stillFits(item, built)) {
      if (built.extent !== extent) move(built, layer);
      return built;
    }
    if (this.#built >= LEAST_BUILT && performance.now() > this.#deadline) return undefined;
    this.#built++;
    const fresh: Built = { speck, extent, wholeAt: 0, madeFor: 0 };
    item.built = fresh;
    if (speck) return Object.assign(fresh, { root: speckOf(item, extent, this.#tree) });

    const hasChildren = this.#tree.children(item).length > 0;
    if (hasFineDetail(layer)) fresh.madeFor = scale;
    const nodes = item.broken
      ? placeholderOf(layer)
      : nodesOf(layer, {
          scale,
          hasChildren,
          picture: (paint) => {
            fresh.madeFor = scale;
            return this.#resources.picture(paint, item, scale);
          },
          needFont: () => {
            this.hasUsedFonts = true;
            this.#resources.font(asString(layer.props.fontFamily));
          },
        });
    place(nodes.root, layer);
    return Object.assign(fresh, nodes);
  }

  #isConcealed(item: Item): boolean {
    return this.concealed !== undefined && item.id === this.concealed;
  }

  #stillFits(item: Item, { holder, madeFor }: Built): boolean {
    if (madeFor !== 0 && madeFor !== this.#scale) return false;
    return holder !== undefined || this.#tree.children(item).length === 0;
  }
}

function move(built: Built, layer: Layer): void {
  const { root, motion } = built;
  if (!root || (root.x === layer.x && root.y === layer.y)) return;
  place(root, layer);
  const at = performance.now();
  const goesOn = motion && (motion.sprite || at - motion.at < DRAG.restMs);
  built.motion = goesOn ? { ...motion, steps: motion.steps + 1, at } : { steps: 1, at };
}

function hasFineDetail({ props }: Layer): boolean {
  return Boolean(props.effects || props.strokeDash);
}

/** The part of a layer's inside that can affect the view, in the layer's own coordinates. */
function innerView({ layer, reach }: Item, view: Box): Box | undefined {
  const inner = grown(transformed(view, invert(layer.matrix)), reach);
  return layer.clip ? intersection(inner, { x: 0, y: 0, width: layer.width, height: layer.height }) : inner;
}
