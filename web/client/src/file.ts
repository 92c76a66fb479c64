import { checkId, ROOT } from "./document/id.js";
import { toWrites } from "./document/value.js";
import { Emitter } from "./emitter.js";
import { ArtelError, invalid, isDenial } from "./error.js";
import { exportOperations } from "./export.js";
import { Assets } from "./net/assets.js";
import { Content } from "./net/content.js";
import { Link, type LinkParts } from "./net/link.js";
import { Keeper, type Storage } from "./offline/keeper.js";
import { Pacer } from "./pacer.js";
import { findProblems } from "./problems.js";
import { Saving } from "./saving.js";
import { type Batch, refusalsOf } from "./sync/batch.js";
import type { Client } from "./sync/client.js";
import { sameItems } from "./sync/differences.js";
import type { Receipt } from "./sync/outbox.js";
import type { View } from "./sync/view.js";
import { within } from "./time.js";
import { transact } from "./transaction.js";
import type * as api from "./types.js";

/** Past about this many unsaved bytes, edits are turned down until some are saved. */
const MOST_UNSAVED_WEIGHT = 512 << 20;

/** How long `close` gives unsaved edits on a working connection. */
const CLOSE_WAIT_MS = 3000;

export interface FileParts extends LinkParts {
  readonly id: string;
  readonly isVersion: boolean;
  /** Aborted when the file is closed. */
  readonly lifetime: AbortController;
  /** A string says why there is none although it was asked for. */
  readonly storage: Storage | string | undefined;
}

/** The public face of the state machine, its link and its storage. */
export class OpenFile implements api.ArtelFile {
  readonly link: Link;
  readonly content: Content;
  readonly keeper: Keeper | undefined;
  readonly presence: api.Presence;
  problems: readonly api.Problem[] = [];

  private readonly client: Client;
  private readonly assets: Assets;
  private readonly saving: Saving;
  private readonly events = new Emitter<api.FileEvents>();
  private readonly pacer = new Pacer(() => this.link.pumpSoon());
  private readonly abandoned: Batch[] = [];
  private refusals: api.Refusal[] = [];
  private knownPages: readonly api.ArtelObject[] = [];
  private announced: { status: unknown[]; others: readonly api.Peer[] };
  private openGesture: api.Gesture | undefined;
  private editing = false;
  private closing: Promise<void> | undefined;

  /** `onUpdate` is called whenever anything may have changed. */
  constructor(
    private readonly parts: FileParts,
    private readonly onUpdate: () => void,
  ) {
    const { client, access, storage, loader, blobs, lifetime } = parts;
    this.client = client;
    this.link = new Link(parts, {
      updated: () => this.update(false),
      saved: (batch) => {
        this.keeper?.saved(batch);
        this.refusals = this.refusals.concat(refusalsOf(batch.sent()));
      },
      loadPage: (page, manifest) => void this.content.load(page, manifest),
      abandoned: (batches) => this.abandoned.push(...batches),
      stored: () => this.keeper?.stored(),
    });
    const isReachable = (): boolean => this.link.isReachable;
    const updated = (): void => this.link.pumpSoon();
    blobs.isReachable = isReachable;
    this.content = new Content(client, loader, lifetime.signal, { isReachable, updated });
    this.assets = new Assets(parts, this.link, lifetime.signal);
    const owner = { profile: () => access.profile, updated, assets: this.assets };
    this.keeper = typeof storage === "object" ? new Keeper(storage, client, loader, owner) : undefined;
    this.assets.store = this.keeper;
    this.saving = new Saving(client.outbox, () =>
      this.status === "closed"
        ? new ArtelError("closed", "The file was closed with edits unsaved")
        : this.link.halt,
    );
    this.presence = {
      set: (state) => {
        client.presence.set(toWrites(state));
        this.link.pumpSoon();
      },
      get others() {
        return client.presence.others;
      },
    };
    this.announced = { status: [], others: client.presence.others };
    globalThis.addEventListener?.("online", () => this.link.hurry(), { signal: this.parts.lifetime.signal });
  }

  get id(): string {
    return this.parts.id;
  }

  get name(): string {
    return this.parts.access.profile.name;
  }

  get user(): api.User {
    return this.parts.access.profile.user;
  }

  get role(): api.Role {
    return this.parts.access.profile.role;
  }

  get status(): api.Status {
    return this.link.status;
  }

  get unsaved(): number {
    return countEdits(this.client.outbox.batches);
  }

  get canUndo(): boolean {
    return this.client.history.has("undo");
  }

  get canRedo(): boolean {
    return this.client.history.has("redo");
  }

  get pages(): readonly api.ArtelObject[] {
    const pages = this.view.document.visiblePages().map((page) => page.snapshot());
    if (!sameItems(pages, this.knownPages)) this.knownPages = Object.freeze(pages);
    return this.knownPages;
  }

  get(id: api.ObjectId): api.ArtelObject | undefined {
    return this.view.get(id)?.snapshot();
  }

  children(id: api.ObjectId): readonly api.ObjectId[] {
    return this.view.children(id);
  }

  get seq(): number {
    return this.client.shown?.confirmed.mark.seq ?? 0;
  }

  isLoaded(id: api.ObjectId): boolean {
    const { document } = this.view;
    return document.get(id) !== undefined && !document.isAbsent(id);
  }

  async loadPage(id: api.ObjectId, { onProgress, components }: api.PageOptions = {}): Promise<void> {
    await this.content.request({ page: checkId(id), onProgress, alone: components === false });
  }

  async loadComponents(ids?: readonly api.ObjectId[]): Promise<readonly api.ObjectId[]> {
    const library = this.client.shown?.library;
    library?.want(ids?.map(checkId));
    await this.content.request({ page: undefined });
    return library?.definitions() ?? [];
  }

  async addAsset(blob: Blob): Promise<api.Asset> {
    this.checkEditable();
    return this.assets.add(blob);
  }

  loadAsset(hash: string, options?: api.AssetOptions): Promise<Blob> {
    return this.assets.load(hash, options);
  }

  assetUrl(hash: string, options: { font?: boolean } = {}): Promise<string> {
    return this.assets.url(hash, options.font ?? false);
  }

  edit(build: (tx: api.Transaction) => void): api.Edit {
    const checkLoaded = (id: api.ObjectId, isDeleted: boolean): void => {
      // It would take whatever colleagues have put there by the time that the page can be loaded.
      if (isDeleted && this.status !== "online" && this.view.document.isAbsent(id))
        throw new ArtelError("not-loaded", `Page ${id} is not loaded, so it cannot be deleted offline`);
      if (id === ROOT || this.view.document.get(id) || !this.client.shown?.confirmed.document.absent.size)
        return;
      throw new ArtelError("not-loaded", `Object ${id} is gone, or is on a page that is not loaded`);
    };
    return this.change(() => this.client.edit((draft) => transact(draft, build, checkLoaded)));
  }

  undo(): api.Edit {
    return this.change(() => this.client.takeBack("undo"));
  }

  redo(): api.Edit {
    return this.change(() => this.client.takeBack("redo"));
  }

  /** A new gesture ends the one before, so one that was never ended cannot swallow all later edits. */
  gesture(): api.Gesture {
    const gesture = {
      end: (): void => {
        if (this.openGesture === gesture) this.client.history.gesture(false);
      },
    };
    this.openGesture = gesture;
    this.client.history.gesture(true);
    return gesture;
  }

  saved(): Promise<void> {
    return this.saving.wait();
  }

  exportUnsaved(): Blob {
    const slots = [...this.abandoned, ...this.client.outbox.batches].flatMap((batch) => batch.sent());
    return exportOperations(slots.map((slot) => slot.prediction.operation));
  }

  on<Name extends keyof api.FileEvents>(
    name: Name,
    listener: (event: api.FileEvents[Name]) => void,
  ): () => void {
    return this.events.on(name, listener);
  }

  disconnect(): void {
    this.link.stop("offline");
  }

  connect(): void {
    this.link.connect();
  }

  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async shutDown(): Promise<void> {
    if (this.status === "online" && this.unsaved > 0) {
      await within(CLOSE_WAIT_MS, undefined, () => this.saved()).catch(() => undefined);
    }
    this.parts.lifetime.abort(new ArtelError("closed", "The file is closed"));
    this.link.stop("closed");
    await this.keeper?.close();
  }

  /** `openFile` hands the file out only once it has loaded. */
  private get view(): View {
    return this.client.view as View;
  }

  private checkEditable(): void {
    if (this.closing || this.status === "closed") throw new ArtelError("closed", "The file is closed");
    if (this.parts.isVersion) throw new ArtelError("read-only", "A version cannot be edited");
  }

  private change(make: () => Receipt | undefined): api.Edit {
    this.checkEditable();
    if (this.editing) throw invalid("An edit's callback cannot start another edit, or undo one");
    if (this.client.outbox.batches.reduce((sum, batch) => sum + batch.weight, 0) > MOST_UNSAVED_WEIGHT) {
      throw new ArtelError(
        "outbox-full",
        `The unsaved edits pass the limit of ${MOST_UNSAVED_WEIGHT >> 20} MB`,
      );
    }
    // What has gathered is not this edit's doing.
    if (this.pacer.isResting) this.emitChange(false, false);
    this.editing = true;
    try {
      return this.saving.edit(make());
    } finally {
      this.editing = false;
      this.link.pumpSoon();
      this.update(true);
    }
  }

  private emitChange(local: boolean, mayWait: boolean): void {
    const { view } = this.client;
    const change = view && this.pacer.takeChange(view, local, mayWait);
    if (change) this.events.emit("change", change);
  }

  private update(local: boolean): void {
    if (this.editing) return;
    const { client, link, keeper, events } = this;
    const { storage } = this.parts;
    if (isDenial(link.halt) || client.isOnline) keeper?.keepFile(client.isOnline);
    keeper?.update();
    this.saving.settle();
    this.content.update();
    this.assets.update();
    this.problems = findProblems(this.problems, {
      client,
      link,
      content: this.content,
      assets: this.assets,
      storageProblem: typeof storage === "string" ? storage : keeper?.problem,
      unsaved: this.unsaved,
      abandoned: countEdits(this.abandoned),
    });

    this.emitChange(
      local,
      !local && this.unsaved > 0 && this.refusals.length === 0 && this.status !== "closed",
    );
    if (this.refusals.length > 0) events.emit("refused", this.refusals.splice(0));
    const status = [
      this.status,
      this.unsaved,
      this.problems,
      this.role,
      this.name,
      this.canUndo,
      this.canRedo,
    ];
    if (!sameItems(status, this.announced.status)) {
      this.announced.status = status;
      events.emit("status", this.status);
    }
    if (client.presence.others !== this.announced.others) {
      this.announced.others = client.presence.others;
      events.emit("presence", client.presence.others);
    }
    this.onUpdate();
  }
}

function countEdits(batches: readonly Batch[]): number {
  return batches.reduce((sum, batch) => sum + batch.edits, 0);
}
