import type { Shelf } from "../net/loader.js";
import type { Timer } from "../time.js";
import { below, type Database } from "./database.js";

/** Storing takes the main thread's time, so past this much a page that is arriving goes first. */
const PROMPT_BYTES = 256 << 10;
const QUIET_MS = 1000;
const MOST_WAITING_BYTES = 24 << 20;
/** One transaction's share. */
const SLICE_BYTES = 512 << 10;

/** One file's chunks and indexes in IndexedDB. */
export class StoredShelf implements Shelf {
  private known: Set<string> | undefined;
  private readonly waiting = new Map<string, Uint8Array>();
  /** Offered since the last quiet moment, or the last time that too much was waiting. */
  private offeredBytes = 0;
  private timer: Timer | undefined;

  constructor(
    private readonly database: Database,
    private readonly file: string,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  mayHave(hash: string): boolean {
    return this.known?.has(hash) ?? true;
  }

  async get(hash: string): Promise<Uint8Array | undefined> {
    const reading = async (): ReturnType<Shelf["get"]> =>
      (await this.database.get()).get("chunks", [this.file, hash]);
    return this.waiting.get(hash) ?? reading().catch(() => undefined);
  }

  put(hash: string, stored: Uint8Array): Promise<void> {
    this.known?.add(hash);
    return this.write([[hash, stored]]);
  }

  putSoon(hash: string, stored: Uint8Array): void {
    this.known?.add(hash);
    this.waiting.set(hash, stored);
    this.offeredBytes += stored.length;
    if (this.offeredBytes > MOST_WAITING_BYTES) this.offeredBytes = 0;
    if (this.offeredBytes < PROMPT_BYTES) void this.writeWaiting();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.flush(), QUIET_MS);
  }

  /** It never fails: `onFailure` is told. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.offeredBytes = 0;
    return this.writeWaiting();
  }

  /** What is stored now, by any tab. */
  async list(): Promise<Set<string>> {
    const keys = await (await this.database.get()).getAllKeys("chunks", below(this.file));
    const hashes = keys.map(([, hash]) => hash);
    this.known = new Set([...(this.known ?? []), ...hashes]);
    return new Set(hashes);
  }

  dropWaiting(): void {
    this.waiting.clear();
  }

  private async writeWaiting(): Promise<void> {
    while (this.waiting.size > 0) {
      const slice: [string, Uint8Array][] = [];
      let bytes = 0;
      for (const blob of this.waiting) {
        if (bytes > SLICE_BYTES) break;
        bytes += blob[1].length;
        slice.push(blob);
        this.waiting.delete(blob[0]);
      }
      await this.write(slice).catch(() => this.dropWaiting());
    }
  }

  private write(blobs: readonly [string, Uint8Array][]): Promise<void> {
    const written = this.database.write(["chunks"], (writing) =>
      Promise.all(
        blobs.map(([hash, stored]) => writing.objectStore("chunks").put(stored, [this.file, hash])),
      ),
    );
    written.catch(this.onFailure);
    return written;
  }
}
