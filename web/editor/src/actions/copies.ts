// Layers as plain data, and new layers made from such data. Duplicating and pasting share this.
import type { PropsInput, Transaction } from "@artel/client";
import { isInner } from "../document/inner";
import type { Model } from "../document/model";
import { asString, type Fields, isId } from "../document/values";

export interface Copied {
  id: string;
  parent: string;
  props: Fields;
}

/** A layer and all that is in it, parents first. */
export type CopiedTree = readonly Copied[];

/** Gives the id that stands for a copied one, or undefined if nothing does. */
export type Renaming = (id: string) => string | undefined;

const REFERENCE = /(?:^|\/)(?:component|style|\w+Style)$/;
const OVERRIDE = /^(override|derived)\/([^/]+)\/(.*)$/s;

export function copyTree(model: Model, root: string): CopiedTree {
  const tree: Copied[] = [];
  const visit = (id: string): void => {
    const layer = model.layer(id);
    if (!layer) return;
    tree.push({ id, parent: layer.parent, props: isInner(id) ? layer.props : model.storedProps(id) });
    if (layer.type !== "instance") for (const child of model.childIds(id)) visit(child);
  };
  visit(root);
  return tree;
}

function isReference(key: string, value: unknown): value is string {
  return isId(value) && REFERENCE.test(key);
}

/** The components and styles that these layers name. */
export function referencesOf(tree: CopiedTree): Set<string> {
  const entries = tree.flatMap(({ props }) => Object.entries(props));
  return new Set(entries.flatMap(([key, value]) => (isReference(key, value) ? value : [])));
}

/** Each main component becomes an instance of itself, unless its whole set is copied or it is `kept`. */
export function withInstances(tree: CopiedTree, kept: (id: string) => boolean): CopiedTree {
  const sets = new Set(tree.filter(({ props }) => props.type === "componentSet").map(({ id }) => id));
  const emptied = new Set<string>();
  return tree.flatMap((node): Copied | [] => {
    const { id, parent, props } = node;
    if (emptied.has(parent)) {
      emptied.add(id);
      return [];
    }
    if (props.type !== "component" || sets.has(parent) || kept(id)) return node;
    emptied.add(id);
    const { name, x, y, rotation, skew, mirrored, hidden, locked } = props;
    // An id of its own keeps references to the component from being turned to this instance.
    const placed = { name, x, y, rotation, skew, mirrored, hidden, locked };
    return { id: `${id}+`, parent, props: { type: "instance", component: id, ...placed } };
  });
}

/** Creates trees, and at the end turns their references to the new ids, which are known only then. */
export class Copier {
  /** New ids by copied ones. */
  readonly made = new Map<string, string>();
  readonly #tx: Transaction;
  readonly #linked: [id: string, props: [string, unknown][]][] = [];

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  /** `props` stand above the root's own. `revived` says which objects exist and are moved here, with their content. */
  create(
    tree: CopiedTree,
    place: { parent: string; index?: number; props?: PropsInput },
    revived: ReadonlySet<string> = new Set(),
  ): string {
    const created = new Map<string, string>();
    for (const [at, { id, parent: copiedParent, props: copied }] of tree.entries()) {
      const parent = at === 0 ? place.parent : created.get(copiedParent);
      if (!parent) continue;
      const [index, given] = at === 0 ? [place.index, place.props] : [];
      if (revived.has(id)) {
        const { x = 0, y = 0 } = copied as PropsInput;
        this.#tx.move(id, { parent, index, props: { x, y, ...given } });
        this.made.set(id, id);
        continue;
      }
      const entries = Object.entries({ ...copied, ...given });
      const { linked = [], plain = [] } = Object.groupBy(entries, ([key, value]) =>
        isReference(key, value) || OVERRIDE.test(key) ? "linked" : "plain",
      );
      const made = this.#tx.create({ parent, index, props: Object.fromEntries(plain) as PropsInput });
      created.set(id, made);
      this.made.set(id, made);
      if (linked.length > 0) this.#linked.push([made, linked]);
    }
    return asString(this.made.get(tree[0]?.id ?? ""));
  }

  /** `outside` is asked about ids that were not copied. What names an id that has no stand-in is left out. */
  link(outside: Renaming): void {
    const rename: Renaming = (id) => this.made.get(id) ?? outside(id);
    for (const [id, entries] of this.#linked.splice(0)) {
      const renamed = entries.flatMap(([key, value]) => {
        const [, kind, path, field] = OVERRIDE.exec(key) ?? [];
        const steps = path?.split(";").map(rename);
        const target = isReference(key, value) ? rename(value) : value;
        if (steps?.includes(undefined) || target === undefined) return [];
        return [[steps ? `${kind}/${steps.join(";")}/${field}` : key, target]];
      });
      this.#tx.set(id, Object.fromEntries(renamed));
    }
  }
}
