import type { ArtelFile, ArtelObject, Change } from "@artel/client";
import { around, type Box, corners, IDENTITY, type Matrix, multiply, type Outline } from "./geometry";
import { type InnerLayers, innerLayers, isInner, storedId } from "./inner";
import { inherit, isFrame, type Layer, readLayer } from "./layer";
import { asString, type Fields } from "./values";

/** The SDK's document as checked layers with their geometry. It only caches: the SDK holds the truth. */
export class Model {
  /** Rises with every change. */
  revision = 0;
  /** Rises when layers come, go or move. */
  structure = 0;
  /** Around all that a layer draws, in its parent's coordinates, where the scene knows it. */
  drawnExtent: (id: string) => Box | undefined = () => undefined;

  readonly #file: ArtelFile;
  readonly #layers = new WeakMap<ArtelObject, { layer: Layer; source: ArtelObject | undefined }>();
  readonly #groupBoxes = new Map<string, Box>();
  readonly #inner = new Map<string, InnerLayers>();
  /** Which components each instance showed when it was last looked into. */
  readonly #swaps = new Map<string, string>();
  /** By parent: every frame that has been its child, and those among `siblings` in their order. */
  readonly #frames = new Map<
    string,
    { known: Set<string>; siblings?: readonly string[]; ordered: string[] }
  >();

  constructor(file: ArtelFile) {
    this.#file = file;
  }

  invalidate({ created, changed, moved, deleted }: Change): void {
    this.revision++;
    const swapped = (id: string): boolean => this.#swaps.has(id) && this.#swaps.get(id) !== this.#swapsOf(id);
    if (created.length + moved.length + deleted.length > 0 || changed.some(swapped)) {
      this.structure++;
      this.#swaps.clear();
    }
    for (const id of deleted) this.#frames.delete(id);
    for (const id of this.#frames.size > 0 ? [...created, ...moved] : []) this.#noteFrame(id);
    this.#groupBoxes.clear();
    this.#inner.clear();
  }

  /** An instance comes with the properties that it takes from its component. */
  layer(id: string): Layer | undefined {
    if (isInner(id)) return this.#innerOf(id)?.get(id)?.layer;
    const object = this.#file.get(id);
    if (!object) return undefined;
    const { type, component } = object.props;
    const source = type === "instance" ? this.#file.get(asString(component)) : undefined;
    const cached = this.#layers.get(object);
    if (cached && cached.source === source) return cached.layer;
    const props = source?.props.type === "component" ? inherit(source.props, object.props) : object.props;
    const layer = readLayer(id, object.parent, props);
    this.#layers.set(object, { layer, source });
    return layer;
  }

  storedProps(id: string): Fields {
    return this.#file.get(id)?.props ?? {};
  }

  /** Leaves out the ids that name nothing. */
  layers(ids: readonly string[]): Layer[] {
    return ids.flatMap((id) => this.layer(id) ?? []);
  }

  /** Back to front. */
  children(id: string): Layer[] {
    return this.layers(isInner(id) ? this.childIds(id) : this.#file.children(id));
  }

  /** Back to front. Unlike `children`, this leads into an instance. */
  childIds(id: string): readonly string[] {
    const derived = isInner(id) || this.#file.get(id)?.props.type === "instance";
    return derived ? (this.#innerOf(id)?.get(id)?.children ?? []) : this.#file.children(id);
  }

  /** The children that are frames, back to front. It does not read the others again. */
  frames(id: string): Layer[] {
    const siblings = this.#file.children(id);
    const frames = this.#frames.get(id) ?? {
      known: new Set(this.layers(siblings).flatMap((layer) => (isFrame(layer) ? layer.id : []))),
      siblings: undefined,
      ordered: [],
    };
    this.#frames.set(id, frames);
    if (frames.siblings !== siblings) {
      frames.siblings = siblings;
      frames.ordered = frames.known.size > 0 ? siblings.filter((each) => frames.known.has(each)) : [];
    }
    return this.layers(frames.ordered);
  }

  hasChildren(id: string): boolean {
    return (isInner(id) ? this.childIds(id) : this.#file.children(id)).length > 0;
  }

  /** From the parent up to the page. */
  ancestors(id: string): Layer[] {
    const found: Layer[] = [];
    let layer = this.layer(id);
    while (layer && layer.type !== "page") {
      layer = this.layer(layer.parent);
      if (layer) found.push(layer);
    }
    return found;
  }

  pageOf(id: string): string | undefined {
    return this.ancestors(id).at(-1)?.id;
  }

  /** From a layer's own coordinates to its page's. */
  toPage(id: string): Matrix {
    const layer = this.layer(id);
    return !layer || layer.type === "page" ? IDENTITY : multiply(this.toPage(layer.parent), layer.matrix);
  }

  /**
   * In the layer's own coordinates. A group's box is computed from its children and never written back,
   * so two people who move different children don't fight over it.
   */
  box(layer: Layer): Box {
    if (layer.type !== "group" || !this.hasChildren(layer.id)) {
      return { x: 0, y: 0, width: layer.width, height: layer.height };
    }
    let box = this.#groupBoxes.get(layer.id);
    if (!box) {
      const children = this.children(layer.id);
      const visible = children.filter((child) => !child.hidden);
      const firstMask = visible.findIndex((child) => child.mask);
      const unmasked = visible.filter((child, at) => firstMask < 0 || at < firstMask || child.mask);
      const counted = unmasked.length > 0 ? unmasked : children;
      box = around(counted.flatMap((child) => corners({ box: this.box(child), matrix: child.matrix })));
      this.#groupBoxes.set(layer.id, box);
    }
    return box;
  }

  outline(layer: Layer): Outline {
    return { box: this.box(layer), matrix: this.toPage(layer.id) };
  }

  /** The upright box around these layers, on their page. */
  bounds(layers: readonly Layer[]): Box {
    return around(layers.flatMap((layer) => corners(this.outline(layer))));
  }

  /** What the handles hold: one layer's own outline, or the upright box around several. */
  jointOutline(layers: readonly Layer[]): Outline {
    const [only] = layers;
    return only && layers.length === 1 ? this.outline(only) : { box: this.bounds(layers), matrix: IDENTITY };
  }

  /** Sorts layers of one page from back to front. */
  inPaintOrder(layers: readonly Layer[]): Layer[] {
    if (layers.length < 2) return [...layers];
    const places = new Map<string, number>();
    const place = ({ id, parent }: Layer): number => {
      if (!places.has(id))
        for (const [at, sibling] of this.childIds(parent).entries()) places.set(sibling, at);
      return places.get(id) ?? 0;
    };
    const route = (layer: Layer): number[] => [layer, ...this.ancestors(layer.id)].reverse().map(place);
    return layers
      .map((layer) => ({ layer, route: route(layer) }))
      .sort((a, b) => {
        const fork = a.route.findIndex((step, at) => step !== b.route[at]);
        return fork < 0 ? -1 : (a.route[fork] ?? 0) - (b.route[fork] ?? -1);
      })
      .map(({ layer }) => layer);
  }

  #noteFrame(id: string): void {
    const frames = this.#frames.get(this.#file.get(id)?.parent ?? "");
    const layer = frames && this.layer(id);
    if (!frames || !layer || !isFrame(layer)) return;
    frames.known.add(id);
    frames.siblings = undefined;
  }

  #innerOf(id: string): InnerLayers | undefined {
    const instance = this.layer(storedId(id));
    if (instance?.type !== "instance") return undefined;
    let inner = this.#inner.get(instance.id);
    // Within a transaction the instance changes before `invalidate` says so.
    if (inner?.get(instance.id)?.layer !== instance) {
      inner = innerLayers(this, instance);
      this.#inner.set(instance.id, inner);
      this.#swaps.set(instance.id, this.#swapsOf(instance.id));
    }
    return inner;
  }

  #swapsOf(id: string): string {
    const entries = Object.entries(this.storedProps(id));
    return entries.filter(([key]) => /(^|\/)(component|hidden)$/.test(key)).join();
  }
}
