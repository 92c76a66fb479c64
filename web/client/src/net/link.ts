import { ArtelError, messageOf, statusOf } from "../error.js";
import { Advice, type ClientMessage, type Goodbye } from "../gen/artel/socket.js";
import type { Manifest } from "../gen/artel/storage.js";
import { toHex } from "../hex.js";
import type { Batch } from "../sync/batch.js";
import type { Client, Output } from "../sync/client.js";
import type { Timer } from "../time.js";
import type { ObjectId, Status } from "../types.js";
import { type Access, isFinal, isTaken } from "./access.js";
import { delayAfter } from "./backoff.js";
import type { Blobs } from "./blobs.js";
import { Connection } from "./connection.js";
import type { Http, Ticket } from "./http.js";
import type { Loader } from "./loader.js";

/** A connection that fails sooner does not reset the back-off, so a crash loop is not met with a storm. */
const LASTING_MS = 5000;

/** Longer than a connection that is silent from the start takes to time out. */
const STEADY_MS = 180_000;

/** The codes of errors that mean the file itself cannot be loaded, as opposed to a network that is down. */
const LOAD_CODES = ["damaged", "unavailable", "upgrade", "stopped"];

export interface LinkParts {
  readonly client: Client;
  readonly http: Http;
  readonly access: Access;
  readonly loader: Loader;
  readonly blobs: Blobs;
}

export interface LinkOwner {
  /** Anything may have changed. */
  updated(): void;
  saved(batch: Batch): void;
  loadPage(page: ObjectId, manifest: Manifest): void;
  /** They were adopted from a session that cannot be resumed. */
  abandoned(batches: Batch[]): void;
  /** Resolves once the outbox, as it is now, would survive the tab. */
  stored(): Promise<void> | undefined;
}

/** Drives the state machine: keeps it connected, carries out its outputs and gives it the time. */
export class Link {
  status: Status = "connecting";
  /** Attempts since the last connection that lasted. */
  failures = 0;
  lastError: unknown;
  /** Why the link has stopped trying. */
  halt: ArtelError | undefined;
  loadError: ArtelError | undefined;
  uploadError: unknown;
  rewound = false;

  private connection: Connection | undefined;
  private onlineSince: number | undefined;
  private timeouts = 0;
  private rejoins = 0;
  private hasSocket = true;
  private replacedAt = Number.NEGATIVE_INFINITY;
  private retryTimer: Timer | undefined;
  private flushTimer: Timer | undefined;
  private flushAt: number | undefined;
  private pumpQueued = false;
  private uploading: Batch | undefined;
  /** Keeps in order the batches that wait to be stored. */
  private submits: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: LinkParts,
    private readonly owner: LinkOwner,
  ) {}

  /** With no ticket the server has just failed to answer, so the link starts out offline. */
  start(ticket: Ticket | undefined): void {
    this.connect(ticket);
    if (!ticket) this.status = "offline";
  }

  /** For a version, which never changes. */
  startWithoutSocket(): void {
    this.hasSocket = false;
    this.status = "online";
  }

  /** False between attempts to connect, and when there are none. */
  get isReachable(): boolean {
    return this.connection !== undefined || !this.hasSocket;
  }

  connect(ticket?: Ticket): void {
    if (this.isReachable || this.status === "closed") return;
    this.halt = undefined;
    this.status = "connecting";
    this.attempt(ticket);
    this.pumpSoon();
  }

  /** For use while online. */
  async transfer(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    if (!this.connection) throw new ArtelError("unreachable", "There is no connection");
    await this.connection.transfer(work);
  }

  /** Cuts short the wait before the next attempt, if one is planned. */
  hurry(): void {
    if (this.retryTimer !== undefined) this.attempt();
  }

  stop(status: "offline" | "closed"): void {
    if (this.status === "closed" || (status === "offline" && !this.hasSocket)) return;
    this.drop();
    if (status === "closed" || this.status !== "revoked") this.status = status;
    this.pump();
  }

  /** Edits that are made in one go then travel in one batch. */
  pumpSoon(): void {
    if (this.pumpQueued) return;
    this.pumpQueued = true;
    queueMicrotask(() => {
      this.pumpQueued = false;
      this.pump();
    });
  }

  pump(): void {
    const { client } = this.parts;
    const now = performance.now();
    this.planFlush(client.flush(now), now);
    for (let output = client.poll(); output; output = client.poll()) this.carryOut(output);
    if (client.isOnline) {
      this.onlineSince ??= now;
      this.status = "online";
      this.loadError = undefined;
    }
    this.owner.updated();
  }

  private planFlush(at: number | undefined, now: number): void {
    if (at === this.flushAt) return;
    clearTimeout(this.flushTimer);
    this.flushAt = at;
    if (at === undefined) return;
    this.flushTimer = setTimeout(
      () => {
        this.flushAt = undefined;
        this.pump();
      },
      Math.ceil(at - now),
    );
  }

  private carryOut(output: Output): void {
    const { connection } = this;
    const { client, loader } = this.parts;
    if (output.kind === "saved") this.owner.saved(output.batch);
    else if (output.kind === "rewound") this.rewound = true;
    else if (output.kind === "upload") this.upload(output.batch, output.operations);
    else if (output.kind === "load-page") this.owner.loadPage(output.page, output.manifest);
    else if (!connection) return;
    else if (output.kind === "rejoin") this.rejoin(connection);
    else if (output.kind === "send") this.send(connection, output.message);
    else if (output.kind === "goodbye") this.dismissed(output.goodbye);
    else if (output.kind === "reconnect") this.replace(connection, output.error);
    else if (output.kind === "load-entry") {
      this.feed(
        loader.entry(toHex(output.hash)),
        this.inThisJoin((entry) => client.entryLoaded(entry)),
      );
    } else {
      this.feed(
        loader.pages(output.manifest),
        this.inThisJoin((pages) => client.checkpointLoaded(pages)),
      );
    }
  }

  /** The file has another owner. */
  private rejoin(connection: Connection): void {
    this.rejoins++;
    this.status = "connecting";
    this.parts.client.connected(connection.session, connection.token);
  }

  /** What was begun for one owner is not for the next. */
  private inThisJoin<T>(action: (value: T) => void): (value: T) => void {
    const { rejoins } = this;
    return (value) => {
      if (rejoins === this.rejoins) action(value);
    };
  }

  private feed<T>(work: Promise<T>, input: (result: T) => void): void {
    this.connection?.attend(work, (result) => {
      input(result);
      this.pump();
    });
  }

  /** A batch is stored before it is sent, so that a later tab cannot send other edits under its number. */
  private send(connection: Connection, message: ClientMessage): void {
    const stored = message.kind?.$case === "submit" && this.owner.stored();
    if (stored)
      this.submits = Promise.all([stored, this.submits]).then(
        this.inThisJoin(() => connection.send(message)),
      );
    else connection.send(message);
  }

  private upload(batch: Batch, operations: Uint8Array): void {
    const { client, access } = this.parts;
    // A viewer may not upload, but must still use up the batch's number.
    const isRefusal = (error: unknown): boolean =>
      statusOf(error) === 413 || (statusOf(error) === 403 && access.profile.role !== "edit");
    const again = (error: unknown): boolean => {
      if (isRefusal(error)) return false;
      this.uploadError = error;
      this.pumpSoon();
      return true;
    };
    const work = this.connection?.upload(operations, again).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      return undefined;
    });
    if (!work) {
      client.sender.uploadDropped(batch);
      return;
    }
    this.uploading = batch;
    this.feed(work, (hash) => {
      this.uploading = this.uploadError = undefined;
      client.sender.uploaded(batch, hash);
    });
  }

  private attempt(ticket?: Ticket): void {
    const { client, http, access, blobs } = this.parts;
    clearTimeout(this.retryTimer);
    this.retryTimer = undefined;
    const session = client.sessionToConnect;
    this.connection = new Connection(session, http, {
      authorize: (wanted, signal) => access.authorize(wanted, signal).finally(() => this.pumpSoon()),
      isFinal,
      isFetching: () => client.isCatchingUp || blobs.isBusy,
      opened: (token) => {
        client.connected(session, token);
        this.pump();
      },
      received: (message) => {
        client.receive(message);
        this.pump();
      },
      failed: (error) => {
        this.failed(session, error);
        this.pump();
      },
    });
    this.connection.start(ticket?.session === session ? ticket : undefined, this.timeouts);
  }

  private failed(session: number, error: unknown): void {
    const { client } = this.parts;
    if (isTaken(error) && session !== client.session) {
      this.owner.abandoned(client.abandon(session));
      this.retry(error, this.status === "offline" ? "offline" : "connecting");
    } else if (isFinal(error)) this.giveUp(error, "revoked");
    else if (codeOf(error) === "upgrade") this.giveUp(error as ArtelError, "offline");
    else this.retry(error, "offline");
  }

  private dismissed({ advice, cause }: Goodbye): void {
    if (advice === Advice.UPGRADE) this.giveUp(new ArtelError("upgrade", cause), "offline");
    else if (advice === Advice.STOP) this.giveUp(new ArtelError("stopped", cause), "offline");
    else if (advice === Advice.UNAVAILABLE) this.retry(new ArtelError("unavailable", cause), "offline");
    else
      this.retry(
        new ArtelError("dismissed", cause),
        advice === Advice.AUTHENTICATE ? "connecting" : "offline",
      );
  }

  /**
   * The state machine has left the connection, as it does for a checkpoint or for another session's
   * batches. The server is there, so the first time is no reason to wait.
   */
  private replace(connection: Connection, error: unknown): void {
    const sameSession = connection.session === this.parts.client.sessionToConnect;
    if (error) this.retry(new ArtelError("damaged", messageOf(error), { cause: error }), "offline");
    else if (sameSession && performance.now() < this.replacedAt + LASTING_MS) {
      this.retry(new ArtelError("dismissed", "The stream of changes was interrupted"), "connecting");
    } else {
      if (sameSession) this.replacedAt = performance.now();
      this.drop();
      this.connect();
    }
  }

  private retry(error: unknown, status: "connecting" | "offline"): void {
    this.drop();
    this.note(error, status);
    if (codeOf(error) === "silent") this.timeouts++;
    this.retryTimer = setTimeout(() => this.attempt(), delayAfter(++this.failures));
  }

  private giveUp(error: ArtelError, status: "offline" | "revoked"): void {
    this.drop();
    this.note(error, status);
    this.halt = error;
  }

  private note(error: unknown, status: Status): void {
    this.status = status;
    this.lastError = error;
    if (isLoadError(error)) this.loadError = error;
  }

  private drop(): void {
    const { client } = this.parts;
    const lastedMs = this.onlineSince === undefined ? 0 : performance.now() - this.onlineSince;
    if (lastedMs > LASTING_MS) this.failures = 0;
    if (lastedMs > STEADY_MS) this.timeouts = 0;
    clearTimeout(this.retryTimer);
    this.connection?.end();
    if (this.uploading) client.sender.uploadDropped(this.uploading);
    this.connection = this.onlineSince = this.retryTimer = this.uploading = this.uploadError = undefined;
    client.disconnected();
  }
}

export function isLoadError(error: unknown): error is ArtelError {
  return LOAD_CODES.includes(codeOf(error) ?? "");
}

function codeOf(error: unknown): string | undefined {
  return error instanceof ArtelError ? error.code : undefined;
}
