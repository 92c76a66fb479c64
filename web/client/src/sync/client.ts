import type { Document } from "../document/document.js";
import type { ClientMessage, Goodbye, ServerMessage, Welcome } from "../gen/artel/socket.js";
import type { Entry, Manifest } from "../gen/artel/storage.js";
import type { ObjectId } from "../types.js";
import { WIRE_VERSION } from "../versions.js";
import type { Batch } from "./batch.js";
import type { ClientConfig } from "./config.js";
import { Draft } from "./draft.js";
import { History, type Stack, type Step } from "./history.js";
import { Outbox, type Receipt } from "./outbox.js";
import { WantedPages } from "./pages.js";
import { Presence } from "./presence.js";
import type { PageContent, Replica } from "./replica.js";
import { Sender } from "./sender.js";
import { Shown } from "./shown.js";
import { Stream } from "./stream.js";
import type { View } from "./view.js";

/** What the driver is to do or to report. It drops the loads of a connection that has ended. */
export type Output =
  | { kind: "send"; message: ClientMessage }
  /** Load its page objects. Answered by `checkpointLoaded`. */
  | { kind: "load-checkpoint"; manifest: Manifest }
  /** Answered by `pageLoaded`, with or without a connection. */
  | { kind: "load-page"; page: ObjectId; manifest: Manifest }
  /** Answered by `entryLoaded`. */
  | { kind: "load-entry"; hash: Uint8Array }
  /** Answered by `uploaded`, on whichever connection. */
  | { kind: "upload"; batch: Batch; operations: Uint8Array }
  /** The client has left this connection. Close it and make another. */
  | { kind: "reconnect"; error?: unknown }
  /** The client has left this connection, but the socket can stay: call `connected` again. */
  | { kind: "rejoin" }
  /** The server has ended this connection. */
  | { kind: "goodbye"; goodbye: Goodbye }
  | { kind: "saved"; batch: Batch }
  /** The file has lost changes that were saved: it was restored from a backup. */
  | { kind: "rewound" };

/** Told how the confirmed document comes about, so that a copy can be kept. */
export interface Recorder {
  reloaded(checkpoint: Manifest, entries: readonly Entry[]): void;
  applied(entry: Entry): void;
  /** A later checkpoint of the same history. */
  followed(checkpoint: Manifest): void;
  /** The entries up to this one are durable. */
  saved(seq: number): void;
}

/**
 * The client's state machine: a confirmed document, an outbox on top of it, and undo. It has no I/O,
 * clock or randomness, and is held to the Rust client by replaying the simulator's traces.
 */
export class Client {
  readonly outbox: Outbox;
  readonly history: History;
  readonly presence = new Presence();
  recorder: Recorder | undefined;
  readonly sender: Sender;
  /** `undefined` until the file has loaded. */
  shown: Shown | undefined;
  private readonly pages = new WantedPages();
  private nextCounter = 1;
  /** The next hello asks for a checkpoint. */
  private mustReload = false;
  /** The session of the open socket. */
  private connection: number | undefined;
  /** `undefined` until the welcome. */
  private stream: Stream | undefined;
  private readonly outputs: Output[] = [];

  /** `session` must be new. `cached` is what an earlier client knew of the file. */
  constructor(
    readonly session: number,
    readonly config: ClientConfig,
    cached?: Replica,
  ) {
    this.outbox = new Outbox(session, config.batchWeight);
    this.history = new History(config.undoSteps);
    this.sender = new Sender(this.outbox, config, this.outputs);
    this.shown = cached && new Shown(cached, this.outbox);
    if (cached) this.pages.addAllIfSmall(cached, config.wholeBytes);
  }

  poll(): Output | undefined {
    return this.outputs.shift();
  }

  get view(): View | undefined {
    return this.shown?.view;
  }

  /** Connected and caught up. */
  get isOnline(): boolean {
    return this.stream?.caughtUp ?? false;
  }

  /** Welcomed, but short of the welcome's head. */
  get isCatchingUp(): boolean {
    return this.stream?.caughtUp === false;
  }

  /** The wanted pages that the view lacks. */
  get awaitedPages(): ObjectId[] {
    return this.shown ? this.pages.absentFrom(this.shown.confirmed.document) : [];
  }

  get isStorageFailing(): boolean {
    return this.stream?.storageFailing ?? false;
  }

  /** The session to get a token for. Adopted batches are sent under the session that made them. */
  get sessionToConnect(): number {
    return this.outbox.batches[0]?.session ?? this.session;
  }

  /** Takes over what a closed client left unsaved. */
  adopt(batches: readonly Batch[]): void {
    this.outbox.batches.push(...batches);
    this.shown?.noteOutbox();
    this.view?.invalidate();
    this.advance();
  }

  /** Gives up the batches of a session that cannot be resumed, and returns them. */
  abandon(session: number): Batch[] {
    this.view?.invalidate();
    return this.outbox.remove((batch) => batch.session === session);
  }

  /** One undo step, or part of the open gesture. If `actions` throws, nothing changes. */
  edit(actions: (draft: Draft) => void): Receipt | undefined {
    const { view } = this;
    if (!view) return undefined;
    const draft = this.draft(view);
    try {
      actions(draft);
    } catch (error) {
      view.invalidate();
      throw error;
    }
    if (draft.predictions.length === 0) return undefined;
    return this.enqueue(this.history.stepForEdit(), draft);
  }

  /**
   * Undoes or redoes. A step that turns out to have nothing left to revert still moves to the other
   * stack, so that undos and redos pair up.
   */
  takeBack(from: Stack): Receipt | undefined {
    const { view } = this;
    const step = view && this.history.pop(from);
    if (!view || !step) return undefined;
    const withdrawn = this.outbox.withdrawIncomplete(step);
    if (withdrawn.length > 0) view.invalidate();
    view.refreshInverses();
    this.outbox.recordInverse(step);
    const draft = this.draft(view);
    for (const operation of step.retire()) draft.run(operation);
    const reverse = this.history.start(from === "undo" ? "redo" : "undo");
    for (const operation of withdrawn.reverse()) reverse.record(operation);
    return draft.predictions.length > 0 ? this.enqueue(reverse, draft) : undefined;
  }

  /** The page is loaded whenever it exists, from now on. */
  wantPage(page: ObjectId): void {
    this.pages.add(page);
    this.advance();
  }

  /** A socket is open, and `token` is for `session`. */
  connected(session: number, token: string): void {
    this.disconnected();
    this.connection = session;
    const mark = this.mustReload ? undefined : this.shown?.confirmed.mark;
    const oldestUnsaved = this.outbox.oldestUnsaved(session);
    this.send({ $case: "hello", value: { version: WIRE_VERSION, token, mark, oldestUnsaved } });
  }

  disconnected(): void {
    this.connection = undefined;
    this.stream = undefined;
    this.presence.disconnected();
    for (const batch of this.outbox.batches) {
      // The server may have lost the blob, which would end every connection the same way.
      if (batch.inFlight) batch.upload = undefined;
      batch.inFlight = false;
    }
  }

  receive({ kind }: ServerMessage): void {
    const { connection, stream } = this;
    if (connection === undefined) return;
    if (kind?.$case === "goodbye") {
      this.disconnected();
      this.outputs.push({ kind: "goodbye", goodbye: kind.value });
    } else if (kind?.$case === "rejoin") {
      this.disconnected();
      this.outputs.push({ kind: "rejoin" });
    } else if (kind?.$case === "presence") {
      this.presence.receive(connection, kind.value);
    } else if (kind?.$case === "welcome" && !stream) {
      this.welcome(kind.value);
    } else if (kind?.$case === "frame" && stream) {
      if (stream.takeFrame(kind.value)) this.advance();
      else this.reconnect();
    } else if (kind?.$case === "backlog" && stream) {
      stream.awaitsBacklog = false;
      for (const entry of kind.value.entries) stream.waiting.set(entry.seq, entry);
      if (kind.value.gone) this.reload();
      else this.advance();
    }
  }

  checkpointLoaded(pages: Document): void {
    this.stream?.stage(pages);
    if (this.stream?.staged) this.pages.addAllIfSmall(this.stream.staged, this.config.wholeBytes);
    this.advance();
  }

  /** With no `content` the page is asked for again, so the driver waits before it says so. */
  pageLoaded(page: ObjectId, checkpointSeq: number, content: PageContent | undefined): void {
    const { shown, stream } = this;
    const replica = [stream?.staged, shown?.confirmed].find(
      (candidate) => candidate?.checkpointSeq === checkpointSeq && candidate.loading.delete(page),
    );
    try {
      if (content && replica && replica === shown?.confirmed) shown.addPage(page, content);
      else if (content) {
        shown?.view.readOnly.remove(content.document);
        replica?.addPage(page, content);
      }
    } catch (error) {
      this.reload(error);
      return;
    }
    if (replica) this.advance();
  }

  entryLoaded(entry: Entry): void {
    if (!this.stream) return;
    this.stream.awaitsBlob = false;
    this.stream.waiting.set(entry.seq, entry);
    this.advance();
  }

  /** Sends what is due. The driver calls it after every input, and at the time that it returns. */
  flush(nowMs: number): number | undefined {
    const { connection, stream } = this;
    if (connection === undefined || !stream?.caughtUp) return undefined;
    if (connection !== this.sessionToConnect) {
      this.reconnect();
      return undefined;
    }
    const batchesDue = this.sender.send(connection, stream.welcome.inlineBytes, nowMs);
    const update = this.presence.takeUpdate(nowMs);
    if (update) this.send({ $case: "presence", value: update });
    const presenceDue = this.presence.dueAt();
    return batchesDue === undefined ? presenceDue : Math.min(batchesDue, presenceDue ?? batchesDue);
  }

  private enqueue(step: Step, { predictions }: Draft): Receipt {
    for (const { operation } of predictions) {
      this.shown?.note(operation);
      if (this.shown) this.pages.addReachedBy(operation, this.shown.confirmed.document);
    }
    const receipt = this.outbox.push(step, predictions);
    this.requestPages();
    return receipt;
  }

  private welcome(welcome: Welcome): void {
    const checkpoint = welcome.reload ? welcome.checkpoint : undefined;
    if (welcome.rewound) this.outputs.push({ kind: "rewound" });
    if (checkpoint) this.outputs.push({ kind: "load-checkpoint", manifest: checkpoint });
    const start = checkpoint ?? this.shown?.confirmed;
    this.presence.mostBytes = welcome.presenceBytes;
    if (start) this.stream = new Stream(welcome, start.mark?.seq ?? 0);
    else this.reload();
    this.advance();
  }

  /** Does all that has become possible. */
  private advance(): void {
    const { connection, stream } = this;
    if (connection !== undefined && stream) this.follow(connection, stream);
    this.requestPages();
  }

  private follow(session: number, stream: Stream): void {
    if (stream.reloading && this.shown) this.pages.addLoadedOf(this.shown.confirmed.document);
    let failure: unknown;
    try {
      while (this.applyNext(session, stream));
    } catch (error) {
      failure = error;
    }
    // Until a reload is complete, acknowledgements may be those of a history that was lost.
    if (!stream.reloading) {
      this.releaseSaved(stream.saved);
      const { checkpoint } = stream;
      if (checkpoint && this.shown?.confirmed.follow(checkpoint)) this.recorder?.followed(checkpoint);
    }
    if (failure) this.reload(failure);
    else if (stream.waiting.size > this.config.waitingEntries) this.reconnect();
  }

  /** False when the stream has to wait. */
  private applyNext(session: number, stream: Stream): boolean {
    const { staged } = stream;
    const replica = stream.reloading ? staged : this.shown?.confirmed;
    if (!replica) return false;
    const at = replica.mark.seq;
    if (!stream.caughtUp && at >= stream.head) {
      if (staged && this.pages.absentFrom(staged.document).length > 0) return false;
      this.reachHead(session, stream);
      return true;
    }
    const entry = stream.waiting.get(at + 1);
    if (!entry) {
      if (stream.caughtUp || stream.awaitsBacklog) return false;
      stream.awaitsBacklog = true;
      this.send({ $case: "fetch", value: { after: at } });
      return false;
    }
    if (entry.blob.length > 0) {
      if (!stream.awaitsBlob) this.outputs.push({ kind: "load-entry", hash: entry.blob });
      stream.awaitsBlob = true;
      return false;
    }
    // Undo needs what the batch changed as it was before, wherever that has turned out to be.
    if (!staged && entry.session === this.session && this.pages.addTouchedBy(entry, replica.document))
      return false;
    stream.waiting.delete(at + 1);
    if (staged) {
      staged.apply(entry);
      if (this.recorder) stream.stagedEntries.push(entry);
    } else {
      this.shown?.apply(entry);
      this.recorder?.applied(entry);
    }
    return true;
  }

  private reachHead(session: number, stream: Stream): void {
    const { staged } = stream;
    stream.caughtUp = true;
    stream.reloading = false;
    stream.staged = undefined;
    if (staged) {
      this.mustReload = false;
      this.shown ??= new Shown(staged, this.outbox);
      this.recorder?.reloaded(staged.checkpoint, stream.stagedEntries.splice(0));
    }
    this.shown?.reachHead(session, stream.welcome, staged);
  }

  /** During a reload, only the file that is to replace the present one loads pages. */
  private requestPages(): void {
    if (this.shown) this.pages.completeDeletes(this.outbox, this.shown);
    const replica = this.stream?.reloading ? this.stream.staged : this.shown?.confirmed;
    for (const page of replica ? this.pages.absentFrom(replica.document) : []) {
      if (!replica || replica.loading.has(page)) continue;
      replica.loading.add(page);
      this.outputs.push({ kind: "load-page", page, manifest: replica.checkpoint });
    }
  }

  private releaseSaved(saved: number): void {
    this.recorder?.saved(saved);
    for (const batch of this.outbox.remove(({ ack }) => ack !== undefined && ack.seq <= saved)) {
      for (const [step, operation] of batch.ack?.inverse ?? []) step.record(operation);
      batch.saved = true;
      this.outputs.push({ kind: "saved", batch });
    }
  }

  private draft(view: View): Draft {
    return new Draft(view, () => `${this.session}:${this.nextCounter++}`);
  }

  private send(kind: ClientMessage["kind"]): void {
    this.outputs.push({ kind: "send", message: { kind } });
  }

  private reload(error?: unknown): void {
    this.mustReload = true;
    this.reconnect(error);
  }

  private reconnect(error?: unknown): void {
    this.disconnected();
    this.outputs.push({ kind: "reconnect", error });
  }
}
