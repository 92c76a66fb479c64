import type { ArtelFile, Change } from "@artel/client";
import { IDENTITY, invert, type Matrix, multiply, type Size, scaling } from "../document/geometry";
import { storedId } from "../document/inner";
import type { Model } from "../document/model";
import { asString, isId } from "../document/values";
import { grown, transformed } from "./boxes";
import { Builder, type Resources } from "./builder";
import { Fonts } from "./fonts";
import { Images } from "./images";
import type { Item } from "./item";
import { pictureSide } from "./paints";
import { Stage } from "./stage";
import { Surface } from "./surface";
import { Tree } from "./tree";
import { Videos } from "./videos";

/**
 * How long a frame may work, in ms: while the camera or a layer moves, once all rests, to show an edit whole, and
 * until a page's first view is whole. The browser rasterises afterwards, which can take as long again.
 */
const BUDGET = { moving: 3, resting: 24, edit: 6, opening: 80 };
/** After this long without a move, all is at rest. */
const REST_MS = 120;
const MEASURING_MS = 3;
/** The share of a frame's time for building nodes. Laying them out and drawing them take the rest. */
const BUILDING = 0.5;
/** For so long, old pixels stay while the nodes that replace them are still being built. */
const PATIENCE_MS = 300;
/** How often a page that is still arriving is searched for what is new. */
const RELIST_MS = 200;

/** Keeps a canvas showing one page of the document, with a bounded amount of work in each frame. */
export class Scene {
  readonly #file: ArtelFile;
  readonly #model: Model;
  readonly #onWhole: () => void;
  readonly #surface = new Surface();
  readonly #stage = new Stage((area) => this.#surface.damage(area, this.#edited));
  readonly #images: Images;
  readonly #videos: Videos;
  readonly #fonts: Fonts;
  /** Who has drawn each image or video since it last changed. */
  readonly #viewers = new Map<string, Set<Item>>();
  readonly #stop = new AbortController();
  #shown: { tree: Tree; builder: Builder } | undefined;
  #camera = IDENTITY;
  #size: Size = { width: 0, height: 0 };
  #concealed: string | undefined;
  /** The page, once it has arrived with its components. */
  #arrived: string | undefined;
  #frame = 0;
  #movedAt = 0;
  #movedLayerAt = 0;
  #relistedAt = 0;
  /** Since when the view has been waiting for nodes. */
  #unbuiltSince: number | undefined;
  #edited = false;
  /** How far the page's first view has got. */
  #firstView: "blank" | "begun" | "whole" = "blank";

  /** `onWhole` is called after each frame that leaves nothing in view to load or paint. */
  constructor(view: HTMLElement, file: ArtelFile, model: Model, onWhole: () => void) {
    this.#onWhole = onWhole;
    this.#file = file;
    this.#model = model;
    const { signal } = this.#stop;
    this.#images = new Images(file, this.#redrawViewers, this.#isShown, signal);
    this.#videos = new Videos(file, this.#redrawViewers, signal);
    this.#fonts = new Fonts(file, this.#fontsChanged, signal);
    model.drawnExtent = (id) => this.#shown?.tree.find(id)?.extent;
    view.append(this.#surface.element);
    signal.addEventListener("abort", file.on("change", this.#changed));
    document.fonts.addEventListener("loadingdone", this.#fontsChanged, { signal });
    this.#surface.element.addEventListener(
      "contextrestored",
      () => this.show(this.#shown?.tree.root.layer.id),
      { signal },
    );
  }

  show(page: string | undefined): void {
    this.#build(page);
    this.#arrived = undefined;
    const arrived = (): void => {
      if (this.#shown?.tree.root.layer.id === page) this.#arrived = page;
      this.#request();
    };
    if (page) this.#file.loadPage(page).then(arrived, arrived);
    this.#stage.setChildren(this.#stage.root, []);
    this.#surface.clear();
    this.#firstView = "blank";
    this.#request();
  }

  /** Sets the transform from the page to the screen, and the screen's size. */
  look(camera: Matrix, size: Size): void {
    // The first view of a page is no movement, and should appear as fast as it can.
    if (this.#firstView !== "blank") this.#movedAt = performance.now();
    this.#camera = camera;
    this.#size = size;
    this.#request();
  }

  /** Leaves one layer out, while a text field stands in its place. */
  conceal(id: string | undefined): void {
    const shown = this.#shown;
    for (const each of [this.#concealed, id]) {
      const item = each && shown?.tree.find(storedId(each));
      if (item) shown?.tree.redrawAll(item);
    }
    this.#concealed = id;
    this.#request();
  }

  destroy(): void {
    this.#stop.abort();
    this.#shown = undefined;
    cancelAnimationFrame(this.#frame);
    this.#stage.destroy();
    this.#surface.element.remove();
  }

  #build(id: string | undefined): void {
    const page = id === undefined ? undefined : this.#model.layer(id);
    const tree = page && new Tree(this.#file, this.#model, page);
    this.#shown = tree && { tree, builder: new Builder(tree, this.#stage, this.#resources) };
    this.#viewers.clear();
  }

  /** Starts afresh, but leaves the old pixels until new ones replace them. */
  #rebuild(): void {
    this.#build(this.#shown?.tree.root.layer.id);
    this.#request();
  }

  readonly #changed = (change: Change): void => {
    // Any layer may use a style.
    if (change.changed.some((id) => this.#file.get(id)?.props.type === "style")) this.#rebuild();
    else this.#shown?.tree.apply(change);
    this.#edited = true;
    // One edit alone is shown at once, however long that takes.
    const now = performance.now();
    if (now - this.#movedLayerAt < REST_MS) this.#movedAt = now;
    if (change.changed.length > 0) this.#movedLayerAt = now;
    this.#request();
  };

  /** Text is measured when it is drawn, so it is wrong if its font arrives later. */
  readonly #fontsChanged = (): void => {
    if (this.#shown?.builder.hasUsedFonts) this.#rebuild();
  };

  readonly #resources: Resources = {
    picture: (paint, item, scale) => {
      const hash = asString(paint.hash);
      this.#viewers.set(hash, (this.#viewers.get(hash) ?? new Set()).add(item));
      if (paint.type === "video") return this.#videos.get(hash);
      return this.#images.get(hash, (known) => pictureSide(paint, known, item.layer) * scale);
    },
    font: (family) => this.#fonts.want(family),
  };

  readonly #isShown = (hash: string): boolean =>
    [...(this.#viewers.get(hash) ?? [])].some(({ built }) => built?.root?.leafer);

  readonly #redrawViewers = (hash: string): void => {
    for (const item of this.#viewers.get(hash) ?? []) this.#shown?.tree.redraw(item);
    this.#viewers.delete(hash);
    this.#request();
  };

  /** Those in view are fetched ahead of the rest. */
  #askForComponents({ lacking }: Tree): void {
    const ids = [...lacking].filter(isId);
    lacking.clear();
    if (ids.length > 0 && this.#arrived === undefined) this.#file.loadComponents(ids).catch(() => undefined);
  }

  #request(): void {
    if (this.#stop.signal.aborted) return;
    this.#frame ||= requestAnimationFrame(this.#draw);
    this.#surface.element.dataset.painted = "false";
  }

  readonly #draw = (): void => {
    this.#frame = 0;
    const surface = this.#surface;
    const start = performance.now();
    if (!this.#shown || this.#size.width === 0) return;
    const { tree, builder } = this.#shown;
    surface.resize(this.#size, devicePixelRatio);
    surface.look(multiply(scaling(devicePixelRatio, devicePixelRatio), this.#camera));
    tree.beginFrame();
    if (tree.isBehind && start - this.#relistedAt > RELIST_MS) {
      tree.relist();
      this.#relistedAt = performance.now();
    }

    const moving = start - this.#movedAt < REST_MS;
    const budget = moving ? BUDGET.moving : this.#firstView === "whole" ? BUDGET.resting : BUDGET.opening;
    const view = transformed(grown(surface.bounds, 2), invert(surface.view));
    const unmeasured = tree.hasUnmeasured && this.#file.isLoaded(tree.root.layer.id);
    if (unmeasured && surface.isClean && !moving && !this.#edited)
      tree.measure(surface.view.a, start + MEASURING_MS);
    builder.awaitsComponents = this.#arrived === undefined;
    builder.concealed = this.#concealed;
    const built = builder.build(view, surface.view.a, performance.now() + budget * BUILDING);
    this.#askForComponents(tree);
    this.#stage.layOut();
    this.#edited = false;
    this.#unbuiltSince = built ? undefined : (this.#unbuiltSince ?? start);
    if (this.#unbuiltSince === undefined || start - this.#unbuiltSince > PATIENCE_MS) {
      let cells = 0;
      surface.repaint(
        (area) => this.#stage.draw(surface.context, area, surface.view),
        (urgent) => cells++ === 0 || performance.now() - start < (urgent && moving ? BUDGET.edit : budget),
      );
      if (this.#firstView === "blank") this.#firstView = "begun";
    }

    const painted = built && surface.isClean && !builder.hasSprites;
    if (painted && performance.now() - start < MEASURING_MS) tree.sweep(view);
    const measuring = tree.hasUnmeasured && this.#file.isLoaded(tree.root.layer.id);
    if (!painted || tree.isBehind || measuring) this.#frame = requestAnimationFrame(this.#draw);
    if (painted && builder.awaited === 0 && this.#file.isLoaded(tree.root.layer.id)) {
      this.#firstView = "whole";
      this.#onWhole();
    }
    // For tests and benchmarks: all that is in view has been painted, but for so many instances.
    surface.element.dataset.painted = String(painted);
    surface.element.dataset.awaited = String(builder.awaited);
  };
}
