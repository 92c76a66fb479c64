import type { Observer } from "../document/document.js";
import type { Node } from "../document/node.js";
import { sameValue } from "../document/value.js";
import type { Change, ObjectId } from "../types.js";

const NO_IDS: readonly ObjectId[] = Object.freeze([]);

/** What is shown. */
export interface Tree {
  get(id: ObjectId): Node | undefined;
  children(parent: ObjectId): readonly ObjectId[];
  /** Puts `node` in the stead of an equal state. */
  keep(node: Node): void;
}

/** Finds what visibly changed, and keeps the identity of all that did not. */
export class Differences implements Observer {
  /** What was shown of each object that has been touched since the last `take`. */
  private before = new Map<ObjectId, Node | undefined>();
  /** The lists of children that were handed out. */
  private readonly lists = new Map<ObjectId, { ids: readonly ObjectId[]; current: boolean }>();
  /** Those that an edit's callback may replace by reading them, although it then puts things back. */
  private readonly listsBefore = new Map<ObjectId, readonly ObjectId[]>();

  constructor(private readonly tree: Tree) {}

  objectWillChange(id: ObjectId): void {
    if (this.before.has(id)) return;
    const node = this.tree.get(id);
    if (node) node.shared = true;
    this.before.set(id, node);
  }

  childrenWillChange(parent: ObjectId): void {
    const list = this.lists.get(parent);
    if (!list) return;
    list.current = false;
    if (!this.listsBefore.has(parent)) this.listsBefore.set(parent, list.ids);
  }

  children(parent: ObjectId): readonly ObjectId[] {
    const list = this.lists.get(parent);
    if (list?.current) return list.ids;
    const now = this.tree.children(parent);
    if (now.length === 0) {
      this.lists.delete(parent);
      return NO_IDS;
    }
    const ids = list && sameItems(list.ids, now) ? list.ids : Object.freeze(now.slice());
    this.lists.set(parent, { ids, current: true });
    return ids;
  }

  take(local: boolean): Change | undefined {
    if (this.before.size === 0) return undefined;
    this.restoreLists();
    const created: ObjectId[] = [];
    const changed: ObjectId[] = [];
    const moved: ObjectId[] = [];
    const deleted: ObjectId[] = [];
    for (const [id, before] of this.before) {
      const now = this.tree.get(id);
      if (!now) this.lists.delete(id);
      if (now === before) continue;
      if (!before) created.push(id);
      else if (!now) deleted.push(id);
      else {
        const stayed = before.parent === now.parent && before.position === now.position;
        if (!stayed) moved.push(id);
        if (!sameValue(before.props, now.props)) changed.push(id);
        else if (stayed) this.tree.keep(before);
      }
    }
    this.before = new Map();
    if (created.length + changed.length + moved.length + deleted.length === 0) return undefined;
    return { created: parentsFirst(this.tree, created), changed, moved, deleted, local };
  }

  private restoreLists(): void {
    if (this.listsBefore.size === 0) return;
    for (const [parent, ids] of this.listsBefore) {
      const isReplaced = this.lists.get(parent)?.ids !== ids;
      if (isReplaced && sameItems(ids, this.tree.children(parent)))
        this.lists.set(parent, { ids, current: true });
    }
    this.listsBefore.clear();
  }
}

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}

function parentsFirst(tree: Tree, ids: ObjectId[]): ObjectId[] {
  if (ids.length < 2) return ids;
  const left = new Set(ids);
  const ordered: ObjectId[] = [];
  const chain: ObjectId[] = [];
  for (const id of ids) {
    for (let next: ObjectId | undefined = id; next && left.delete(next); next = tree.get(next)?.parent)
      chain.push(next);
    for (let next = chain.pop(); next; next = chain.pop()) ordered.push(next);
  }
  return ordered;
}
