import type { ArtelFile, Change, PropsInput, Transaction } from "@artel/client";
import { createStore, type StoreApi } from "zustand";
import type { PointEditing } from "../actions/points";
import { type Box, overlaps, type Point, type Size } from "../document/geometry";
import { isInner, overriding } from "../document/inner";
import type { Layer } from "../document/layer";
import { Model } from "../document/model";
import { redrawingArrows } from "../document/shapes";
import { addressedPage } from "../headStart";
import type { Guide } from "../tools/snap";
import { notify } from "../ui/Notices";
import { type Camera, fitted, toPage, zoomed } from "./camera";
import { describeError } from "./words";

/** What this tab shows and has in hand. None of it is part of the document. */
export interface EditorState {
  page: string;
  /** False until the page's objects have arrived. */
  loaded: boolean;
  /** How much of the page has arrived, from 0 to 1. */
  progress: number;
  /** The peer whose view this tab shows. */
  following: string | undefined;
  /** When this tab asked everyone to follow it. */
  presenting: number | undefined;
  loadError: string | undefined;
  /** Layers of the page, none inside another. */
  selection: readonly string[];
  hovered: string | undefined;
  /** The text being edited in place: a layer, or one that its first character will create. */
  typing: string | { parent: string; props: PropsInput } | undefined;
  /** The layer or page whose name is being edited. */
  renaming: string | undefined;
  /** The vector whose points are being edited. */
  points: PointEditing | undefined;
  /** Where the pen's next point would go. */
  aim: Point | undefined;
  /** Where the canvas's menu was opened. */
  menuAt: Point | undefined;
  // These four are shown during a drag.
  marquee: Box | undefined;
  guides: readonly Guide[];
  angle: number | undefined;
  sketch: readonly Point[] | undefined;
  dragging: boolean;
  tool: string;
  leftPanel: string;
  sidePanel: string | undefined;
  showShortcuts: boolean;
  camera: Camera;
  viewport: Size;
  /** Rise with the model's counters, so that components can follow the document. */
  revision: number;
  structure: number;
}

export const DEFAULT_TOOL = "move";
export const PEN_TOOL = "pen";
export const AT_REST: Pick<EditorState, "dragging" | "marquee" | "guides" | "angle" | "sketch"> = {
  dragging: false,
  marquee: undefined,
  guides: [],
  angle: undefined,
  sketch: undefined,
};
const CLOSEST_FIT = 4;

interface Selected {
  all: Layer[];
  stored: Layer[];
  movable: Layer[];
}

/** One open file in the editor. Tools, commands and panels all work through this. */
export class Editor {
  readonly file: ArtelFile;
  readonly model: Model;
  readonly store: StoreApi<EditorState>;
  readonly #cameras = new Map<string, Camera>();
  readonly #unsubscribe: (() => void)[];
  #read: (Selected & { selection: readonly string[]; revision: number }) | undefined;
  #firstPage: string | undefined;
  #editing = false;
  #unfitted = true;
  #syncing = false;
  #syncFrame = 0;
  #online = false;

  constructor(file: ArtelFile) {
    this.file = file;
    this.model = new Model(file);
    this.store = createStore<EditorState>(() => ({
      page: "",
      loaded: false,
      progress: 0,
      following: undefined,
      presenting: undefined,
      loadError: undefined,
      selection: [],
      hovered: undefined,
      typing: undefined,
      renaming: undefined,
      points: undefined,
      aim: undefined,
      menuAt: undefined,
      ...AT_REST,
      tool: DEFAULT_TOOL,
      leftPanel: "file",
      sidePanel: undefined,
      showShortcuts: false,
      camera: { x: 0, y: 0, zoom: 1 },
      viewport: { width: 0, height: 0 },
      revision: 0,
      structure: 0,
    }));
    this.#unsubscribe = [
      file.on("change", (change) => this.#changed(change)),
      file.on("status", () => this.#statusChanged()),
    ];
    const linked = addressedPage();
    void this.showPage((file.pages.find(({ id }) => id === linked) ?? file.pages[0])?.id ?? "");
  }

  get state(): EditorState {
    return this.store.getState();
  }

  get canEdit(): boolean {
    const { role, status } = this.file;
    return role === "edit" && status !== "revoked" && status !== "closed";
  }

  get selected(): Layer[] {
    return this.#selection.all;
  }

  /** The selected layers that are not inside an instance. */
  get stored(): Layer[] {
    return this.#selection.stored;
  }

  /** The selected layers that are neither locked nor inside an instance. */
  get movable(): Layer[] {
    return this.#selection.movable;
  }

  /** The part of the page that is in view. */
  get view(): Box {
    const { camera, viewport } = this.state;
    const size = { width: viewport.width / camera.zoom, height: viewport.height / camera.zoom };
    return { ...toPage(camera, { x: 0, y: 0 }), ...size };
  }

  /** The point of the page that an event over the canvas is at. */
  pointAt(canvas: Element, { clientX, clientY }: MouseEvent): Point {
    const { left, top } = canvas.getBoundingClientRect();
    return toPage(this.state.camera, { x: clientX - left, y: clientY - top });
  }

  /** Many panels ask, and a selection can be large. */
  get #selection(): Selected {
    const { selection } = this.state;
    const { revision } = this.model;
    if (this.#read?.selection === selection && this.#read.revision === revision && !this.#editing)
      return this.#read;
    const all = this.model.layers(selection);
    const stored = all.filter(({ id }) => !isInner(id));
    const read = { selection, revision, all, stored, movable: stored.filter(({ locked }) => !locked) };
    if (!this.#editing) this.#read = read;
    return read;
  }

  update(changes: Partial<EditorState>): void {
    const next = { ...this.state, ...changes };
    if (next.points && !keepsPoints(next)) next.points = undefined;
    // A name is edited in its row.
    if (changes.renaming) next.leftPanel = "file";
    this.store.setState(next, true);
  }

  /** One undo step, unless a gesture is open. Gives what `build` does, or nothing if the edit was not made. */
  edit<T>(build: (tx: Transaction) => T): T | undefined {
    if (!this.canEdit) return undefined;
    let result: T | undefined;
    try {
      this.#editing = true;
      this.file.edit((tx) => {
        result = build(redrawingArrows(overriding(tx, this.model), this.model));
      });
    } catch (error) {
      notify(describeError(error));
    } finally {
      this.#editing = false;
    }
    return result;
  }

  /** An edit whose `build` makes a layer, which is then selected. */
  create(build: (tx: Transaction) => string | undefined): void {
    const made = this.edit(build);
    if (made) this.select([made]);
  }

  select(ids: readonly string[]): void {
    const wanted = new Set(ids);
    const { page, selection: before } = this.state;
    const selection = [...wanted].filter((id) => {
      const ancestors = this.model.ancestors(id);
      return ancestors.at(-1)?.id === page && !ancestors.some((layer) => wanted.has(layer.id));
    });
    const same = selection.length === before.length && selection.every((id, at) => id === before[at]);
    if (!same) this.update({ selection });
  }

  toggleSelected(id: string): void {
    const { selection } = this.state;
    this.select(selection.includes(id) ? selection.filter((other) => other !== id) : [...selection, id]);
  }

  async showPage(page: string): Promise<void> {
    if (!this.#unfitted) this.#cameras.set(this.state.page, this.state.camera);
    const camera = this.#cameras.get(page);
    this.#unfitted = !camera;
    this.update({
      page,
      loaded: false,
      progress: 0,
      loadError: undefined,
      selection: [],
      hovered: undefined,
      typing: undefined,
      points: undefined,
    });
    if (camera) this.update({ camera });
    this.#writeAddress();
    try {
      const onProgress = (progress: number): void => {
        if (this.state.page !== page) return;
        this.update({ progress });
        this.#fitOnce();
      };
      await this.file.loadPage(page, { onProgress, components: false });
      if (this.state.page !== page) return;
      this.update({ loaded: true });
      this.#fitOnce();
    } catch (error) {
      if (this.state.page === page) this.update({ loadError: describeError(error) });
    }
  }

  resize(viewport: Size): void {
    this.update({ viewport });
    this.#fitOnce();
  }

  /** Brings these layers, or else the whole page, into view. */
  zoomToFit(layers: readonly Layer[] = [], closest: number = CLOSEST_FIT): void {
    const { page, viewport } = this.state;
    const shown = layers.length > 0 ? layers : this.model.children(page).filter((layer) => !layer.hidden);
    const camera =
      shown.length > 0 ? fitted(this.model.bounds(shown), viewport, closest) : { x: 0, y: 0, zoom: 1 };
    this.update({ camera });
  }

  /** Goes to these layers if they are out of sight. */
  reveal(layers: readonly Layer[]): void {
    if (layers.length > 0 && !overlaps(this.view, this.model.bounds(layers)))
      this.zoomToFit(layers, this.state.camera.zoom);
  }

  zoomTo(zoom: number): void {
    const { camera, viewport } = this.state;
    this.update({ camera: zoomed(camera, zoom, { x: viewport.width / 2, y: viewport.height / 2 }) });
  }

  /** Stops following the file, which stays open. */
  detach(): void {
    for (const off of this.#unsubscribe) off();
    cancelAnimationFrame(this.#syncFrame);
  }

  #writeAddress(): void {
    const { page } = this.state;
    const url = new URL(location.href);
    this.#firstPage = this.file.pages[0]?.id;
    if (page === this.#firstPage) url.searchParams.delete("page");
    else url.searchParams.set("page", page);
    history.replaceState(history.state, "", url.href.replace(/(?<=[?&]page=\d+)%3A/, ":"));
  }

  #fitOnce(): void {
    const { page, loaded, viewport, following } = this.state;
    if (!this.#unfitted || viewport.width === 0) return;
    // A huge page is shown while it arrives, beginning with its first layer.
    const first = loaded ? [] : this.model.layers(this.file.children(page).slice(0, 1));
    if (!loaded && first.length === 0) return;
    this.#unfitted = false;
    if (!following) this.zoomToFit(first, 1);
  }

  /** The panels follow once for a burst of changes, and once a frame for the values that others set. */
  #changed(change: Change): void {
    this.model.invalidate(change);
    if (change.local || this.model.structure !== this.state.structure) this.#sync();
    else this.#syncFrame ||= requestAnimationFrame(() => this.#sync());
  }

  #sync(): void {
    cancelAnimationFrame(this.#syncFrame);
    this.#syncFrame = 0;
    if (this.#syncing) return;
    this.#syncing = true;
    queueMicrotask(() => {
      this.#syncing = false;
      const { revision, structure } = this.model;
      const { page, selection, structure: before } = this.state;
      const { pages } = this.file;
      if (pages[0] && !pages.some(({ id }) => id === page)) void this.showPage(pages[0].id);
      else if (structure !== before) this.select(selection);
      if (pages[0]?.id !== this.#firstPage) this.#writeAddress();
      this.update({ revision, structure });
    });
  }

  #statusChanged(): void {
    const { page, loadError, typing, renaming, points } = this.state;
    if (!this.canEdit && (typing || renaming || points))
      this.update({ typing: undefined, renaming: undefined, points: undefined });
    const online = this.file.status === "online";
    if (online && !this.#online && loadError) void this.showPage(page);
    this.#online = online;
  }
}

/** Points are edited for as long as their layer alone is selected, with the pen or the move tool. */
function keepsPoints({ points, selection, tool }: EditorState): boolean {
  if (selection.length > 1 || selection[0] !== points?.id) return false;
  return tool === PEN_TOOL || (tool === DEFAULT_TOOL && points?.id !== undefined);
}
