import type { ArtelFile, Change } from "@artel/client";
import { type Box, encloses, overlaps } from "../document/geometry";
import { deriveInstance } from "../document/instance";
import { hidesChildren, type Layer } from "../document/layer";
import type { Model } from "../document/model";
import { asString } from "../document/values";
import { grown, transformed, union } from "./boxes";
import { Dependencies } from "./dependencies";
import { Item } from "./item";
import { textBox } from "./text";

/** How many layers a frame may read just to learn how far their parents reach. */
const MEASURED_PER_FRAME = 400;
/** Below this many items, everything is measured. */
const FEW_ITEMS = 2000;
/** In pixels. What sticks out of a smaller layer inside a clipping frame is not looked for. */
const NOTICEABLE = 24;
/** Past this many items, those out of view are dropped. */
const MANY_ITEMS = 30_000;
/** Asking for an object's parent decodes it, so more new ones than this are found from the parents' side. */
const BULK = 2000;
/** A page of fewer objects is small. */
const SMALL_PAGE = 6000;

/**
 * The part of one page that has been looked at. It grows only where the builder descends, so its size
 * follows the view and not the page.
 */
export class Tree {
  readonly root: Item;
  /** The page was whole and had few objects when it was first shown. */
  readonly isSmall: boolean;
  /** Objects have arrived in bulk, and `relist` has yet to find them. */
  isBehind = false;
  /** Components that instances were found to need. The scene takes them out. */
  readonly lacking = new Set<string>();
  readonly #file: ArtelFile;
  readonly #model: Model;
  readonly #items = new Map<string, Item>();
  readonly #instances = new Dependencies<Item>();
  readonly #unmeasured = new Set<Item>();
  #allowance = MEASURED_PER_FRAME;
  #count = 0;
  #sweepAt = MANY_ITEMS;

  constructor(file: ArtelFile, model: Model, page: Layer) {
    this.#file = file;
    this.#model = model;
    this.root = new Item(page, undefined);
    this.#items.set(page.id, this.root);
    this.isSmall = file.isLoaded(page.id) && holdsFewer(file, page.id, SMALL_PAGE);
  }

  get hasUnmeasured(): boolean {
    return this.#unmeasured.size > 0;
  }

  find(id: string): Item | undefined {
    return this.#items.get(id);
  }

  children(item: Item): Item[] {
    if (item.children) return item.children;
    let { derived } = item;
    if (!derived && item.layer.type === "instance") {
      const sources = new Set<string>();
      derived = deriveInstance(this.#model, item.layer, sources);
      for (const source of sources) this.#instances.add(item, source);
      item.broken = derived.broken;
      for (const source of sources) if (!this.#file.get(source)) this.lacking.add(source);
    }
    if (derived) {
      item.children = derived.children.map((child) => new Item(child.layer, item, child));
      this.#count += item.children.length;
    } else if (hidesChildren(item.layer)) {
      item.children = [];
    } else {
      item.listed = this.#file.children(item.layer.id);
      item.children = this.#model.layers(item.listed).map((layer) => this.#add(layer, item));
    }
    return item.children;
  }

  /** The item's first child, that one's first child and so on, without reading their siblings. */
  *backmost({ layer, derived }: Item): Iterable<Layer> {
    if (derived) {
      for (let [inner] = derived.children; inner; [inner] = inner.children) yield inner.layer;
      return;
    }
    for (let at: Layer | undefined = layer; at; ) {
      const holder: string = at.type === "instance" ? asString(at.props.component) : at.id;
      at = this.#model.layer(this.#file.children(holder)[0] ?? "");
      if (at && !at.hidden) yield at;
      else return;
    }
  }

  /** May be rough for now, in which case `measure` corrects it later. `scale` is in pixels per unit. */
  extent(item: Item, scale: number): Box {
    if (item.extent) {
      if (item.rough && this.#matters(item, scale)) this.#unmeasured.add(item);
      return item.extent;
    }
    const { layer } = item;
    const own =
      layer.type === "text" ? textBox(layer) : { ...ORIGIN, width: layer.width, height: layer.height };
    let box = grown(own, item.overhang);
    item.rough = false;
    if (!layer.clip && this.#mayHold(item)) {
      const matters = this.#matters(item, scale);
      item.rough = !item.children && !(matters && this.#allowance > 0);
      if (item.rough && matters) this.#unmeasured.add(item);
      if (!item.children && !item.rough) this.#allowance -= this.children(item).length;
      const shown = item.children?.filter((child) => !child.layer.hidden) ?? [];
      const extents = shown.map((child) => this.extent(child, scale));
      // A group's stored size is not kept up to date.
      box = extents.reduce(union, (layer.type === "group" && extents[0]) || box);
    }
    if (layer.type === "instance" && !(layer.width && layer.height)) box = union(box, SIZELESS);
    item.extent = transformed(grown(box, item.reach), layer.matrix);
    return item.extent;
  }

  beginFrame(): void {
    this.#allowance = MEASURED_PER_FRAME;
  }

  /** Replaces rough extents until the time is up. */
  measure(scale: number, deadline: number): void {
    for (const item of this.#unmeasured) {
      this.#unmeasured.delete(item);
      const guess = item.extent;
      if (!item.rough || !guess) continue;
      this.#allowance = MEASURED_PER_FRAME / 8;
      this.children(item);
      item.extent = undefined;
      if (!encloses(grown(guess, 0.01), this.extent(item, scale))) this.unsettle(item.parent);
      if (performance.now() > deadline) return;
    }
  }

  /** Drops what is inside the layers out of view, once there is much of it. */
  sweep(view: Box): void {
    if (this.#count < this.#sweepAt) return;
    const visit = (item: Item): void => {
      for (const child of item.children ?? []) {
        if (!child.children?.length) continue;
        if (child.extent && !overlaps(view, this.#onPage(child, child.extent))) this.#collapse(child, true);
        else visit(child);
      }
    };
    visit(this.root);
    this.#sweepAt = Math.max(MANY_ITEMS, this.#count * 1.5);
  }

  /** Has the item's nodes made afresh. */
  redraw(item: Item): void {
    item.forgetLook();
    this.unsettle(item);
  }

  /** The same for all that is inside it. */
  redrawAll(item: Item): void {
    this.#collapse(item, true);
    this.redraw(item);
  }

  apply({ created, changed, moved, deleted }: Change): void {
    const bulk = created.length > (this.#file.isLoaded(this.root.layer.id) ? BULK : 0);
    this.isBehind ||= bulk;
    const touched = new Set<Item>();
    const parents = new Set<Item>();
    const instances = new Set<Item>();
    const noteUsers = (id: string): void => {
      for (const user of this.#instances.usersOf(id)) instances.add(user);
    };
    for (const ids of [created, changed, moved, deleted]) ids.forEach(noteUsers);

    const leaving = [...moved, ...deleted].flatMap((id) => this.#items.get(id) ?? []);
    for (const item of leaving) {
      if (!item.parent) continue;
      parents.add(item.parent);
      this.#drop(item);
    }
    for (const id of bulk ? moved : [...created, ...moved]) {
      const parent = this.#file.get(id)?.parent ?? "";
      noteUsers(parent);
      const item = this.#nearest(parent);
      if (item) (item.listed && item.layer.id === parent ? parents : touched).add(item);
    }
    for (const id of changed) {
      const item = this.#nearest(id);
      if (item && item !== this.root) touched.add(item);
    }

    const stale = [...new Set([...touched, ...instances])].filter((item) => this.#holds(item));
    for (const item of parents) if (this.#holds(item)) this.#relist(item);
    for (const item of stale) this.#refresh(item, instances.has(item));
  }

  /** Finds the objects that arrived in bulk. */
  relist(): void {
    this.isBehind = false;
    const visit = (item: Item): void => {
      if (!item.listed) return;
      item.children?.forEach(visit);
      if (item.listed !== this.#file.children(item.layer.id)) this.#relist(item);
    };
    visit(this.root);
  }

  #relist(item: Item): void {
    const before = new Set(item.children);
    item.listed = this.#file.children(item.layer.id);
    item.children = [];
    for (const id of item.listed) {
      let child = this.#items.get(id);
      if (!child || !before.delete(child)) {
        const layer = this.#model.layer(id);
        if (!layer) continue;
        child = this.#add(layer, item);
      }
      item.children.push(child);
    }
    for (const gone of before) if (this.#holds(gone)) this.#drop(gone);
    this.unsettle(item);
  }

  #refresh(item: Item, sourceChanged: boolean): void {
    const layer = this.#model.layer(item.layer.id);
    if (!layer || !this.#holds(item)) return;
    const hid = hidesChildren(item.layer);
    const shifted = item.replace(layer) && !sourceChanged;
    if (sourceChanged) item.forgetLook();
    if (hid !== hidesChildren(layer) || (layer.type === "instance" && !shifted)) {
      this.#collapse(item, false);
      item.broken = false;
      this.#watch(item);
    }
    item.extent = undefined;
    this.unsettle(shifted ? item.parent : item);
  }

  /** Something has changed inside the item. */
  unsettle(item: Item | undefined): void {
    for (let each = item; each; each = each.parent) {
      each.extent = undefined;
      if (each.built) each.built.motion = undefined;
    }
  }

  #add(layer: Layer, parent: Item): Item {
    const item = new Item(layer, parent);
    this.#items.set(layer.id, item);
    this.#count++;
    this.#watch(item);
    return item;
  }

  /** An instance takes its own look from its component, even if nobody looks inside. */
  #watch(item: Item): void {
    if (item.layer.type === "instance") this.#instances.add(item, asString(item.layer.props.component));
  }

  #drop(item: Item): void {
    this.#collapse(item, false);
    this.#count--;
    this.#instances.delete(item);
    this.#unmeasured.delete(item);
    if (this.#holds(item)) this.#items.delete(item.layer.id);
  }

  #collapse(item: Item, keepSources: boolean): void {
    for (const child of item.children ?? []) if (child.derived || this.#holds(child)) this.#drop(child);
    item.children = item.listed = item.built = undefined;
    if (!keepSources) this.#instances.delete(item);
  }

  #holds(item: Item): boolean {
    return this.#items.get(item.layer.id) === item;
  }

  #mayHold({ layer, derived }: Item): boolean {
    if (derived) return derived.children.length > 0;
    return layer.type === "instance" || this.#model.hasChildren(layer.id);
  }

  #matters(item: Item, scale: number): boolean {
    const side = Math.max(item.layer.width, item.layer.height);
    return this.#count < FEW_ITEMS || side < 1 || side * scale >= NOTICEABLE || !item.isClipped;
  }

  /** The object's item, or else that of the closest ancestor that has one. */
  #nearest(id: string): Item | undefined {
    for (let at: string | undefined = id; at; at = this.#file.get(at)?.parent) {
      const item = this.#items.get(at);
      if (item) return item;
    }
    return undefined;
  }

  #onPage(item: Item, extent: Box): Box {
    let box = extent;
    for (let above = item.parent; above?.parent; above = above.parent) {
      box = transformed(grown(box, above.reach), above.layer.matrix);
    }
    return box;
  }
}

function holdsFewer(file: ArtelFile, id: string, limit: number): boolean {
  const found = [id];
  for (const parent of found) {
    const children = file.children(parent);
    if (found.length + children.length > limit) return false;
    found.push(...children);
  }
  return true;
}

const ORIGIN = { x: 0, y: 0 };
/** The crossed box of a missing component, for an instance that has no size of its own. */
const SIZELESS: Box = { ...ORIGIN, width: 100, height: 100 };
