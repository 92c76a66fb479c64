import type { Document } from "../document/document.js";
import { Operations } from "../gen/artel/document.js";
import type { ClientMessage, Goodbye, ServerMessage, Welcome } from "../gen/artel/socket.js";
import type { Entry, Manifest } from "../gen/artel/storage.js";
import { WIRE_VERSION } from "../versions.js";
import type { Batch, StoredBatch } from "./batch.js";
import type { ClientConfig } from "./config.js";
import { Draft } from "./draft.js";
import { History, type Stack } from "./history.js";
import { Outbox, type Receipt } from "./outbox.js";
import { Presence } from "./presence.js";
import { applyEntry, type Replica, Shown } from "./replica.js";
import { type Staged, Stream } from "./stream.js";
import type { View } from "./view.js";

/** What the driver is to do or to report. It drops the loads of a connection that has ended. */
export type Output =
  | { kind: "send"; message: ClientMessage }
  /** Answered by `checkpointLoaded`. */
  | { kind: "load-checkpoint"; manifest: Manifest }
  /** Answered by `entryLoaded`. */
  | { kind: "load-entry"; hash: Uint8Array }
  /** Answered by `uploaded`, on whichever connection. */
  | { kind: "upload"; batch: Batch; operations: Uint8Array }
  /** The client has left this connection. Close it and make another. */
  | { kind: "reconnect"; error?: unknown }
  /** The server has ended this connection. */
  | { kind: "goodbye"; goodbye: Goodbye }
  | { kind: "saved"; batch: Batch }
  /** The file has lost changes that were saved: it was restored from a backup. */
  | { kind: "rewound" };

/** Told how the confirmed document comes about, so that a copy can be kept. */
export interface Recorder {
  reloaded(checkpoint: Manifest, entries: readonly Entry[]): void;
  applied(entry: Entry): void;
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
  private shown: Shown | undefined;
  private nextCounter = 1;
  /** The next hello asks for a checkpoint. */
  private mustReload = false;
  /** The session of the open socket. */
  private connection: number | undefined;
  /** `undefined` until the welcome. */
  private stream: Stream | undefined;
  private nextSendAt = 0;
  private readonly outputs: Output[] = [];

  /** `session` must be new. `cached` is what an earlier client knew of the file. */
  constructor(
    readonly session: number,
    private readonly config: ClientConfig,
    cached?: Replica,
  ) {
    this.outbox = new Outbox(session, config.batchWeight);
    this.history = new History(config.undoSteps);
    this.shown = cached && new Shown(cached, this.outbox);
  }

  poll(): Output | undefined {
    return this.outputs.shift();
  }

  /** `undefined` until the file has loaded. */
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

  get isStorageFailing(): boolean {
    return this.stream?.storageFailing ?? false;
  }

  /** The session to get a token for. Adopted batches are sent under the session that made them. */
  get sessionToConnect(): number {
    return this.outbox.batches[0]?.session ?? this.session;
  }

  /** Takes over a batch that a closed client left unsaved. */
  adopt(batch: StoredBatch): void {
    this.outbox.adopt(batch);
    this.view?.invalidate();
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
    return this.outbox.push(this.history.stepForEdit(), draft.predictions);
  }

  /**
   * Undoes or redoes. A step that turns out to have nothing left to revert still moves to the other
   * stack, so that undos and redos pair up.
   */
  takeBack(from: Stack): Receipt | undefined {
    const { view } = this;
    const step = view && this.history.pop(from);
    if (!view || !step) return undefined;
    view.refreshInverses();
    for (const { ack, slots } of this.outbox.batches) {
      for (const [owner, operation] of ack?.inverse ?? []) if (owner === step) step.record(operation);
      for (const slot of ack ? [] : slots) {
        if (slot.step === step) for (const operation of slot.prediction.inverse) step.record(operation);
      }
    }
    const draft = this.draft(view);
    for (const operation of step.retire()) draft.run(operation);
    const reverse = this.history.start(from === "undo" ? "redo" : "undo");
    return draft.predictions.length > 0 ? this.outbox.push(reverse, draft.predictions) : undefined;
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

  /** Leaves the connection, and asks the next one for a checkpoint. */
  reload(error?: unknown): void {
    this.mustReload = true;
    this.reconnect(error);
  }

  receive({ kind }: ServerMessage): void {
    const { connection, stream } = this;
    if (connection === undefined) return;
    if (kind?.$case === "goodbye") {
      this.disconnected();
      this.outputs.push({ kind: "goodbye", goodbye: kind.value });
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

  checkpointLoaded(document: Document): void {
    this.stream?.stage(document);
    this.advance();
  }

  entryLoaded(entry: Entry): void {
    if (!this.stream) return;
    this.stream.awaitsBlob = false;
    this.stream.waiting.set(entry.seq, entry);
    this.advance();
  }

  /** `hash` is `undefined` if the server refused the upload as too large. */
  uploaded(batch: Batch, hash: Uint8Array | undefined): void {
    batch.upload = hash ? { $case: "blob", value: hash } : { $case: "tooLarge", value: batch.sent().length };
  }

  /** The upload is asked for again when its batch is next due. */
  uploadDropped(batch: Batch): void {
    batch.upload = undefined;
  }

  /** Sends what is due. The driver calls it after every input, and at the time that it returns. */
  flush(nowMs: number): number | undefined {
    const { connection, stream } = this;
    if (connection === undefined || !stream?.caughtUp) return undefined;
    if (connection !== this.sessionToConnect) {
      this.reconnect();
      return undefined;
    }
    const batchesDue = this.sendBatches(connection, stream.welcome.inlineBytes, nowMs);
    const update = this.presence.takeUpdate(nowMs);
    if (update) this.send({ $case: "presence", value: update });
    const presenceDue = this.presence.dueAt();
    return batchesDue === undefined ? presenceDue : Math.min(batchesDue, presenceDue ?? batchesDue);
  }

  private sendBatches(session: number, inlineBytes: number, nowMs: number): number | undefined {
    const { windowBatches, windowWeight, sendIntervalMs } = this.config;
    let weight = 0;
    for (let index = 0; index < windowBatches; index++) {
      const batch = this.outbox.batches[index];
      if (batch?.session !== session) break;
      weight += batch.weight;
      if (batch.inFlight || batch.ack) continue;
      if (index > 0 && weight > windowWeight) break;
      if (!batch.sealed) {
        if (nowMs < this.nextSendAt) return this.nextSendAt;
        this.nextSendAt = nowMs + sendIntervalMs;
        batch.sealed = true;
      }
      if (batch.upload === "running") break;
      const body = batch.upload ?? { $case: "operations", value: batch.operations() };
      const operations = body.$case === "operations" && Operations.encode(body.value).finish();
      if (operations && operations.length > inlineBytes) {
        batch.upload = "running";
        this.outputs.push({ kind: "upload", batch, operations });
        break;
      }
      batch.inFlight = true;
      const confirmed = this.outbox.oldestUnsaved(session) - 1;
      this.send({ $case: "submit", value: { batch: batch.number, confirmed, body } });
    }
    return undefined;
  }

  private welcome(welcome: Welcome): void {
    const { checkpoint } = welcome;
    if (welcome.rewound) this.outputs.push({ kind: "rewound" });
    if (!checkpoint && !this.shown) {
      this.reload();
      return;
    }
    if (checkpoint) this.outputs.push({ kind: "load-checkpoint", manifest: checkpoint });
    this.presence.mostBytes = welcome.presenceBytes;
    this.stream = new Stream(welcome, (checkpoint ?? this.shown?.confirmed)?.mark?.seq ?? 0);
    this.advance();
  }

  private advance(): void {
    const { connection, stream } = this;
    if (connection === undefined || !stream) return;
    let failure: unknown;
    try {
      while (this.applyNext(connection, stream));
    } catch (error) {
      failure = error;
    }
    // Until a reload is complete, acknowledgements may be those of a history that was lost.
    if (stream.target === "confirmed") this.releaseSaved(stream.saved);
    if (failure) this.reload(failure);
    else if (stream.waiting.size > this.config.waitingEntries) this.reconnect();
  }

  /** False when the stream has to wait. */
  private applyNext(session: number, stream: Stream): boolean {
    const staged = typeof stream.target === "object" ? stream.target : undefined;
    const replica = stream.target === "confirmed" ? this.shown?.confirmed : staged;
    if (!replica) return false;
    const at = replica.mark.seq;
    if (!stream.caughtUp && at >= stream.head) {
      this.reachHead(session, stream, staged);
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
    stream.waiting.delete(at + 1);
    if (staged) {
      applyEntry(staged, entry);
      if (this.recorder) staged.entries.push(entry);
    } else {
      this.shown?.apply(entry);
      this.recorder?.applied(entry);
    }
    return true;
  }

  private reachHead(session: number, stream: Stream, staged: Staged | undefined): void {
    stream.caughtUp = true;
    stream.target = "confirmed";
    if (staged && stream.welcome.checkpoint) {
      this.mustReload = false;
      this.shown ??= new Shown(staged, this.outbox);
      this.recorder?.reloaded(stream.welcome.checkpoint, staged.entries.splice(0));
    }
    this.shown?.reachHead(session, stream.welcome, staged);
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

  private reconnect(error?: unknown): void {
    this.disconnected();
    this.outputs.push({ kind: "reconnect", error });
  }
}
