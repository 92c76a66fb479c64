import { damaged } from "../error.js";
import type { ObjectId } from "../types.js";
import { compareIds, ROOT } from "./id.js";
import { Node, type Point } from "./node.js";
import type { Effect, Place } from "./operation.js";
import { between } from "./position.js";
import { finite, type Write } from "./value.js";

const NO_IDS: readonly ObjectId[] = Object.freeze([]);

/** Told before each change. */
export interface Observer {
  objectWillChange(id: ObjectId): void;
  childrenWillChange(parent: ObjectId): void;
}

/**
 * A tree of objects. With a `base` it is a layer that holds only its differences from that document,
 * so that it costs nothing to make and to throw away.
 */
export class Document {
  /** `null` hides an object of the base. */
  private nodes = new Map<ObjectId, Node | null>();
  /** In sibling order. It is apart from the nodes because a parent may arrive after its children. */
  private lists = new Map<ObjectId, ObjectId[]>();
  /** The pages that exist, and whose content is not here. */
  readonly absent = new Set<ObjectId>();
  /** Pages that are absent from the base, and that this layer has removed. */
  private readonly removedAbsent = new Set<ObjectId>();

  constructor(
    private readonly base?: Document,
    public observer?: Observer,
  ) {}

  get(id: ObjectId): Node | undefined {
    const node = this.nodes.get(id);
    return node === undefined ? this.base?.get(id) : (node ?? undefined);
  }

  /** Back to front. */
  children(parent: ObjectId): readonly ObjectId[] {
    return this.lists.get(parent) ?? this.base?.children(parent) ?? NO_IDS;
  }

  isAbsent(page: ObjectId): boolean {
    return this.base ? this.base.isAbsent(page) && !this.removedAbsent.has(page) : this.absent.has(page);
  }

  /** Those that this layer holds. */
  ids(): Iterable<ObjectId> {
    return this.nodes.keys();
  }

  /** True if this layer has a state of its own for the object. */
  holds(id: ObjectId): boolean {
    return Boolean(this.nodes.get(id));
  }

  /** Tells `observer` of all that this layer holds, which is about to appear or to go. */
  announce(observer: Observer): void {
    for (const id of this.nodes.keys()) observer.objectWillChange(id);
    for (const parent of this.lists.keys()) observer.childrenWillChange(parent);
  }

  visiblePages(): Node[] {
    return this.children(ROOT)
      .map((id) => this.existing(id))
      .filter((page) => page.isVisiblePage);
  }

  /** The object, then its parent, and so on up to its page. */
  ancestry(id: ObjectId): Node[] {
    const chain: Node[] = [];
    for (let node = this.get(id); node; node = this.get(node.parent)) chain.push(node);
    return chain;
  }

  /** The page that the object is on. A page is on none. */
  pageOf(id: ObjectId): ObjectId | undefined {
    const chain = this.ancestry(id);
    return chain.length > 1 ? chain.at(-1)?.id : undefined;
  }

  /** Where the object's own coordinates begin, on its page. */
  originOf(id: ObjectId): Point {
    let [x, y] = [0, 0];
    for (const { offset } of this.ancestry(id)) {
      x += offset[0];
      y += offset[1];
    }
    return [finite(x), finite(y)];
  }

  /** Everything below `parent`, depth first in sibling order. */
  descendants(parent: ObjectId): ObjectId[] {
    const found: ObjectId[] = [];
    const stack = this.children(parent).toReversed();
    for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
      found.push(id);
      const children = this.children(id);
      for (let index = children.length - 1; index >= 0; index--) stack.push(children[index] as ObjectId);
    }
    return found;
  }

  positionAt(parent: ObjectId, index: number): string | undefined {
    const id = this.children(parent)[index];
    return id === undefined ? undefined : this.existing(id).position;
  }

  /** A place in front of all of `parent`'s children. */
  placeOnTop(parent: ObjectId): Place {
    return {
      parent,
      position: between(this.positionAt(parent, this.children(parent).length - 1), undefined),
    };
  }

  /** The place at which `mover` is the child of `parent` with that index, or the last if `undefined`. */
  placeAt(parent: ObjectId, wanted: number | undefined, mover: ObjectId): Place {
    const node = this.get(mover);
    const ownIndex = node?.parent === parent ? this.indexOf(node) : undefined;
    const others = this.children(parent).length - (ownIndex === undefined ? 0 : 1);
    const index = Math.min(wanted ?? others, others);
    if (node && ownIndex === index) return { parent, position: node.position };
    const other = (at: number): string | undefined =>
      this.positionAt(parent, ownIndex !== undefined && ownIndex <= at ? at + 1 : at);
    return { parent, position: between(other(index - 1), other(index)) };
  }

  /** A free place right in front of this one. */
  placeAfter({ parent, position }: Place): Place {
    const next = this.search(parent, (sibling) => sibling.position <= position);
    return { parent, position: between(position, this.positionAt(parent, next)) };
  }

  /** `wanted`, unless an object other than `mover` is there. */
  freePlace(wanted: Place, mover: ObjectId): Place {
    const index = this.search(wanted.parent, (sibling) => sibling.position < wanted.position);
    const taken = this.positionAt(wanted.parent, index) === wanted.position;
    return taken && this.children(wanted.parent)[index] !== mover ? this.placeAfter(wanted) : wanted;
  }

  /** Where `node` is or belongs among its siblings. Ids break the ties that a partial replay can cause. */
  indexOf({ id, parent, position }: Node): number {
    return this.search(parent, (sibling) =>
      sibling.position === position ? compareIds(sibling.id, id) < 0 : sibling.position < position,
    );
  }

  add(node: Node): void {
    if (node.id === ROOT || this.get(node.id)) throw damaged(`object ${node.id} is inserted twice`);
    this.observer?.objectWillChange(node.id);
    this.nodes.set(node.id, node);
    this.link(node);
  }

  /** Each object's parent must be `top` or be here already, which rules out cycles: the rules would not end. */
  addBelow(top: ObjectId, nodes: readonly Node[]): void {
    for (const node of nodes) {
      if (node.parent !== top && !this.get(node.parent))
        throw damaged(`object ${node.id} is not on its page`);
      this.add(node);
    }
  }

  /** Takes over the objects of a page that was absent. `content` is of no use afterwards. */
  absorb(page: ObjectId, content: Document): void {
    const [small, large] = this.nodes.size < content.nodes.size ? [this, content] : [content, this];
    for (const id of small.nodes.keys()) if (large.nodes.has(id)) throw damaged(`object ${id} exists twice`);
    for (const [id, node] of small.nodes) large.nodes.set(id, node);
    for (const [parent, list] of small.lists) large.lists.set(parent, list);
    this.nodes = large.nodes;
    this.lists = large.lists;
    this.absent.delete(page);
  }

  insert(id: ObjectId, { parent, position }: Place, props: readonly Write[]): void {
    const node = new Node(id, parent, position);
    node.write(props);
    this.add(node);
  }

  update(id: ObjectId, place: Place | undefined, props: readonly Write[]): void {
    this.observer?.objectWillChange(id);
    let node = this.nodes.get(id);
    if (!node || node.shared) {
      node = this.existing(id).copy();
      this.nodes.set(id, node);
    }
    if (place) {
      this.unlink(node);
      node.parent = place.parent;
      node.position = place.position;
      this.link(node);
    }
    node.write(props);
  }

  /** Removes this object alone. */
  remove(id: ObjectId): void {
    this.observer?.objectWillChange(id);
    this.unlink(this.existing(id));
    if (this.base?.isAbsent(id)) this.removedAbsent.add(id);
    this.absent.delete(id);
    if (this.base) this.nodes.set(id, null);
    else this.nodes.delete(id);
  }

  /** Puts `node` in the stead of an equal state, so that what was handed out stays current. */
  keep(node: Node): void {
    if (this.base && !this.holds(node.id)) this.base.keep(node);
    else this.nodes.set(node.id, node);
  }

  apply(effects: readonly Effect[]): void {
    for (const effect of effects) {
      if (effect.kind === "update") this.update(effect.id, effect.place, effect.props);
      else if (effect.kind === "insert") this.insert(effect.id, effect.place, effect.props);
      else this.remove(effect.id);
    }
  }

  existing(id: ObjectId): Node {
    const node = this.get(id);
    if (!node) throw damaged(`object ${id} does not exist`);
    return node;
  }

  /** The index of the first child that is not `below`. Most changes are at the end, so that is tried first. */
  private search(parent: ObjectId, below: (sibling: Node) => boolean): number {
    const siblings = this.children(parent);
    let [low, high] = [0, siblings.length];
    for (let middle = high - 1; low < high; middle = (low + high) >>> 1) {
      if (below(this.existing(siblings[middle] as ObjectId))) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private link(node: Node): void {
    const index = this.indexOf(node);
    const siblings = this.ownList(node.parent);
    if (index === siblings.length) siblings.push(node.id);
    else siblings.splice(index, 0, node.id);
  }

  private unlink(node: Node): void {
    const siblings = this.ownList(node.parent);
    if (siblings.at(-1) === node.id) siblings.pop();
    else siblings.splice(this.indexOf(node), 1);
    if (siblings.length === 0 && !this.base) this.lists.delete(node.parent);
  }

  private ownList(parent: ObjectId): ObjectId[] {
    this.observer?.childrenWillChange(parent);
    let list = this.lists.get(parent);
    if (!list) {
      list = this.children(parent).slice();
      this.lists.set(parent, list);
    }
    return list;
  }
}
