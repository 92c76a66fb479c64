import type { Document } from "../document/document.js";
import type { Node } from "../document/node.js";
import type { ObjectId } from "../types.js";
import { Differences, type Tree } from "./differences.js";

/**
 * The editable document, with what is known of absent pages showing through it: large pages that are
 * still arriving, and the library. The rules never see those.
 */
export class ReadOnlyLayers implements Tree {
  readonly differences: Differences = new Differences(this);
  /** The first that has an object counts. */
  private layers: Document[] = [];

  constructor(private readonly editable: () => Document) {}

  get(id: ObjectId): Node | undefined {
    return this.editable().get(id) ?? this.holderOf(id)?.get(id);
  }

  children(parent: ObjectId): readonly ObjectId[] {
    const editable = this.editable().children(parent);
    if (this.layers.every((layer) => layer.children(parent).length === 0)) return editable;
    const others = this.layers.flatMap((layer) => layer.children(parent));
    const nodes = [...new Set([...editable, ...others])].flatMap((id) => this.get(id) ?? []);
    const children = nodes.filter((node) => node.parent === parent);
    // What was put on an absent page may tie with what is there, until the page has loaded.
    return children
      .sort((a, b) => Number(a.position > b.position) - Number(a.position < b.position))
      .map((node) => node.id);
  }

  keep(node: Node): void {
    (this.editable().get(node.id) ? this.editable() : this.holderOf(node.id))?.keep(node);
  }

  add(layer: Document, where: "over" | "under"): void {
    layer.announce(this.differences);
    layer.observer = this.differences;
    this.layers = where === "over" ? [layer, ...this.layers] : [...this.layers, layer];
  }

  remove(layer: Document): void {
    if (!this.layers.includes(layer)) return;
    layer.announce(this.differences);
    this.forget(layer);
  }

  /** The objects are about to be editable. If they were shown already, that is no change. */
  handOver(content: Document): void {
    if (this.layers.includes(content)) this.forget(content);
    else content.announce(this.differences);
  }

  private forget(layer: Document): void {
    layer.observer = undefined;
    this.layers = this.layers.filter((other) => other !== layer);
  }

  private holderOf(id: ObjectId): Document | undefined {
    for (const layer of this.layers) if (layer.get(id)) return layer;
    return undefined;
  }
}
