import type { ArtelFile, Change } from "@artel/client";
import { Group, type IGroup, type IUI, Leafer } from "leafer-ui";
import type { Matrix } from "../document/geometry";
import { deriveInstance } from "../document/instance";
import { hidesChildren, type Layer } from "../document/layer";
import type { Model } from "../document/model";
import { Dependencies } from "./dependencies";
import { Images } from "./images";
import { Container, drawDerived, drawLeaf } from "./nodes";
import type { PictureSource } from "./paints";

interface Drawn {
  layer: Layer;
  node: IUI;
  container?: Container;
  children?: Set<string>;
}

/** Removing a node searches its siblings, so past this many it is quicker to start again. */
const MOST_REMOVALS = 2000;

/** Keeps a Leafer tree equal to one page of the document. */
export class Scene {
  readonly #file: ArtelFile;
  readonly #model: Model;
  readonly #leafer: Leafer;
  readonly #root: IGroup = new Group();
  readonly #images: Images;
  readonly #drawn = new Map<string, Drawn>();
  readonly #dependencies = new Dependencies();
  /** Layers that came, went or changed place; whose properties changed; whose sources changed. */
  readonly #displaced = new Set<string>();
  readonly #changed = new Set<string>();
  readonly #stale = new Set<string>();
  readonly #stop = new AbortController();
  #page: string | undefined;
  #concealed: string | undefined;
  #scheduled = false;

  constructor(view: HTMLElement, file: ArtelFile, model: Model) {
    this.#file = file;
    this.#model = model;
    this.#leafer = new Leafer({ view, hittable: false, maxFPS: 0 });
    this.#leafer.add(this.#root);
    this.#images = new Images(file, (hash) => this.#redrawUsersOf(hash));
    const { signal } = this.#stop;
    signal.addEventListener("abort", file.on("change", this.#note));
    document.fonts.addEventListener("loadingdone", this.#relayText, { signal });
  }

  show(page: string | undefined): void {
    this.#page = page;
    this.#root.clear();
    this.#drawn.clear();
    this.#dependencies.clear();
    if (page) this.#fill(page);
  }

  /** Sets the transform from the page to the screen. */
  look({ a, e, f }: Matrix): void {
    this.#root.set({ x: e, y: f, scaleX: a, scaleY: a });
  }

  /** Leaves one layer out, while a text field stands in its place. */
  conceal(id: string | undefined): void {
    for (const each of [this.#concealed, id]) if (each) this.#stale.add(each);
    this.#concealed = id;
    this.#schedule();
  }

  destroy(): void {
    this.#stop.abort();
    this.#images.close();
    this.#leafer.destroy();
  }

  readonly #note = ({ created, changed, moved, deleted }: Change): void => {
    for (const id of changed) this.#changed.add(id);
    for (const ids of [created, moved, deleted]) for (const id of ids) this.#displaced.add(id);
    this.#schedule();
  };

  /** Text is measured when it is drawn, so it is wrong if its font arrives later. */
  readonly #relayText = (): void => {
    const visit = (node: IUI): void => {
      if (node.tag === "Text") node.forceUpdate("width");
      node.children?.forEach(visit);
    };
    visit(this.#root);
  };

  #redrawUsersOf(source: string): void {
    for (const user of this.#dependencies.usersOf(source)) this.#stale.add(user);
    this.#schedule();
  }

  /** A microtask merges a burst of edits and still comes before the next frame. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      if (!this.#stop.signal.aborted) this.#update();
      for (const ids of [this.#displaced, this.#changed, this.#stale]) ids.clear();
      this.#scheduled = false;
    });
  }

  #update(): void {
    const displaced = [...this.#displaced];
    if (displaced.filter((id) => this.#drawn.has(id)).length > MOST_REMOVALS) {
      this.show(this.#page);
      return;
    }
    const parents = new Set(displaced.flatMap((id) => this.#file.get(id)?.parent ?? []));
    for (const ids of [displaced, parents, this.#changed]) for (const id of ids) this.#redrawUsersOf(id);

    for (const id of displaced) this.#erase(id);
    for (const id of parents) this.#fill(id);
    for (const id of new Set([...this.#changed, ...this.#stale])) this.#redraw(id);
  }

  /** Draws the children that `parent` lacks. */
  #fill(parent: string): void {
    const drawn = this.#drawn.get(parent);
    const content = parent === this.#page ? this.#root : drawn?.container?.content;
    if (!content) {
      if (drawn && !hidesChildren(drawn.layer)) this.#stale.add(parent);
      return;
    }
    for (const [at, child] of this.#model.children(parent).entries()) {
      const node = this.#drawn.get(child.id)?.node ?? this.#draw(child);
      drawn?.children?.add(child.id);
      if (content.children[at] !== node) content.add(node, at);
    }
  }

  #draw(layer: Layer): IUI {
    const drawn = this.#tracking(layer.id, (picture, sources): Drawn => {
      if (layer.type === "instance") {
        return { layer, node: drawDerived(deriveInstance(this.#model, layer, sources), picture) };
      }
      if (!this.#isContainer(layer)) return { layer, node: drawLeaf(layer, picture) };
      const container = new Container(layer, picture);
      return { layer, node: container.node, container, children: new Set() };
    });
    if (layer.id === this.#concealed) drawn.node.visible = false;
    this.#drawn.set(layer.id, drawn);
    if (drawn.container) this.#fill(layer.id);
    return drawn.node;
  }

  #redraw(id: string): void {
    const drawn = this.#drawn.get(id);
    const layer = this.#model.layer(id);
    if (!drawn || !layer) return;
    const { node, container, layer: before } = drawn;
    drawn.layer = layer;
    if (!this.#stale.has(id) && onlyShifted(before, layer)) {
      node.set({ x: layer.x, y: layer.y });
    } else if (container && this.#isContainer(layer)) {
      this.#tracking(id, (picture) => container.restyle(layer, picture));
    } else {
      const content = node.parent;
      const at = content?.children.indexOf(node);
      this.#forget(id);
      node.destroy();
      content?.add(this.#draw(layer), at);
    }
  }

  #isContainer(layer: Layer): boolean {
    return this.#model.hasChildren(layer.id) && !hidesChildren(layer);
  }

  /** Runs `draw`, and remembers the images and objects that it used. */
  #tracking<T>(id: string, draw: (picture: PictureSource, sources: Set<string>) => T): T {
    const sources = new Set<string>();
    const result = draw((hash) => {
      sources.add(hash);
      return this.#images.get(hash);
    }, sources);
    this.#dependencies.set(id, sources);
    return result;
  }

  #erase(id: string): void {
    const drawn = this.#drawn.get(id);
    if (!drawn) return;
    this.#drawn.get(drawn.layer.parent)?.children?.delete(id);
    this.#forget(id);
    drawn.node.destroy();
  }

  #forget(id: string): void {
    for (const child of this.#drawn.get(id)?.children ?? []) this.#forget(child);
    this.#drawn.delete(id);
    this.#dependencies.delete(id);
  }
}

function onlyShifted({ props: before }: Layer, { props: after }: Layer): boolean {
  const same = (key: string): boolean => key === "x" || key === "y" || before[key] === after[key];
  return Object.keys(before).every(same) && Object.keys(after).every(same);
}
