import { ArtelError, damaged, messageOf, statusOf } from "../error.js";
import { type Access, isFinal } from "./access.js";
import { retry } from "./backoff.js";
import { Bundler } from "./bundler.js";
import type { Body, Http, Ticket } from "./http.js";

/** More than a browser runs at once, so that the link stays busy while the main thread is. */
const PARALLEL_DOWNLOADS = 32;
const DOWNLOAD_ATTEMPTS = 3;

/** A page's chunks are many, so what is asked for beside them goes ahead. */
export type Lane = "bulk" | "urgent";

/** Downloads what is named by hash: in each lane a few at a time, and in the order asked for. */
export class Blobs {
  /** False while a request would be in vain, or unwanted. */
  isReachable: () => boolean = () => true;
  private readonly lanes: Record<Lane, { running: number; waiting: (() => void)[]; bundler: Bundler }> = {
    bulk: { running: 0, waiting: [], bundler: new Bundler((path) => this.inTurn(path, "bulk")) },
    urgent: { running: 0, waiting: [], bundler: new Bundler((path) => this.inTurn(path, "urgent")) },
  };

  constructor(
    private readonly http: Http,
    private readonly access: Access,
    private readonly signal: AbortSignal,
  ) {}

  get isBusy(): boolean {
    return this.lanes.bulk.running + this.lanes.urgent.running > 0;
  }

  /**
   * Hands a chunk, an index or an entry to `read` as it is stored. A failure of either is retried.
   * `bytes` is about its size before compression.
   */
  async data<T>(
    { hash, bytes }: { hash: string; bytes: number },
    lane: Lane,
    read: (stored: Uint8Array) => Promise<T>,
  ): Promise<T> {
    const alone = (): Promise<Uint8Array> => this.inTurn(`data/${hash}`, lane);
    const download = async (): Promise<Uint8Array> => {
      const { blobs } = await this.ticket();
      // A CDN's cache serves everyone only if they ask for the same things.
      if (!blobs.startsWith("/")) return alone();
      return this.lanes[lane].bundler.get(hash, bytes).catch((error: unknown) => {
        // One that is missing must not fail the others.
        if (error instanceof BadAnswer && statusOf(error.cause) === 404) return alone();
        throw error;
      });
    };
    return this.retrying(this.signal, () =>
      download().then(read, (error: unknown) => {
        if (!(error instanceof BadAnswer)) throw error;
        if (statusOf(error.cause) === 404) throw damaged(`blob ${hash} is missing`);
        throw new ArtelError("unavailable", `The file cannot be loaded: ${messageOf(error.cause)}`, error);
      }),
    );
  }

  /** It does not wait its turn, since it would hold up a page that is loading. */
  asset(path: string, callers: AbortSignal | undefined): Promise<Body> {
    const signal = callers ? AbortSignal.any([this.signal, callers]) : this.signal;
    return this.retrying(signal, () =>
      this.download(`assets/${path}`, signal).catch((error: unknown) => {
        throw error instanceof BadAnswer
          ? new ArtelError("unavailable", messageOf(error.cause), error)
          : error;
      }),
    );
  }

  private retrying<T>(signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
    const again = (error: unknown, failures: number): boolean =>
      failures < DOWNLOAD_ATTEMPTS && !isFinal(error) && this.isReachable();
    return retry(signal, attempt, again);
  }

  private async ticket(): Promise<Ticket> {
    if (!this.isReachable())
      throw new ArtelError("unreachable", "This part of the file is not available offline");
    return this.access.forDownload(this.signal);
  }

  private async download(path: string, signal: AbortSignal, lane?: Lane): Promise<Body> {
    const ticket = await this.ticket();
    const priority = lane === "bulk" ? "low" : "auto";
    return this.http.download(this.http.blobUrl(ticket, path), signal, priority).catch((cause: unknown) => {
      if (statusOf(cause) === undefined) throw cause;
      if (statusOf(cause) === 403) this.access.distrust(ticket);
      throw new BadAnswer("", { cause });
    });
  }

  private async inTurn(path: string, name: Lane): Promise<Uint8Array> {
    const lane = this.lanes[name];
    if (lane.running < PARALLEL_DOWNLOADS) lane.running++;
    else await new Promise<void>((resolve) => lane.waiting.push(resolve));
    try {
      // Node warns of a signal with over ten listeners.
      return (await this.download(path, AbortSignal.any([this.signal]), name)).bytes;
    } finally {
      const next = lane.waiting.shift();
      if (next) next();
      else lane.running--;
    }
  }
}

/** Keeps a blob's status apart from the open route's, where 403 and 404 mean that access is gone. */
class BadAnswer extends Error {}
