import { messageOf } from "../error.js";
import type { Profile } from "../net/http.js";
import type { Batch, StoredBatch } from "../sync/batch.js";
import type { Client } from "../sync/client.js";
import { within } from "../time.js";
import type { Cache, Cached } from "./cache.js";
import type { Database } from "./database.js";
import { SessionLocks } from "./locks.js";
import { Outboxes } from "./outboxes.js";

/** How often colleagues' entries are written, failed writes tried again, and closed tabs looked for. */
const TICK_MS = 1000;

/** How long a batch waits to be stored before it is sent all the same. */
const WRITE_WAIT_MS = 3000;

/** A page that is being reloaded may hold its lock a moment longer. */
const RELOAD_WAIT_MS = 500;

/** A cache that another tab does not put right within the first time gets a new checkpoint, but not often. */
const REFRESH = { afterMs: 10_000, everyMs: 600_000 };

export interface Storage {
  readonly file: string;
  readonly database: Database;
  readonly cache: Cache;
}

export interface KeeperOwner {
  profile(): Profile;
  /** The outbox or `problem` has changed. */
  updated(): void;
}

/** Keeps one tab's outbox and the file's cache in IndexedDB, and takes over from tabs that have closed. */
export class Keeper {
  private readonly locks: SessionLocks;
  private readonly outboxes: Outboxes;
  private readonly unreadable = new Set<number>();
  private outboxFailure: string | undefined;
  private cacheFailure: string | undefined;
  /** The write that has not begun, which will carry whatever has changed by then. */
  private nextWrite: Promise<void> | undefined;
  private lastWrite: Promise<void> = Promise.resolve();
  private ticker: ReturnType<typeof setInterval> | undefined;
  private refreshAt: number | undefined;
  private caching = true;
  private closed = false;

  constructor(
    private readonly storage: Storage,
    private readonly client: Client,
    private readonly owner: KeeperOwner,
  ) {
    const { file, database, cache } = storage;
    this.locks = new SessionLocks(file);
    this.outboxes = new Outboxes(database, this.locks, [file, owner.profile().user.id], client.session);
    client.recorder = cache;
  }

  get problem(): string | undefined {
    if (this.outboxFailure) return `Unsaved edits will not survive closing this tab: ${this.outboxFailure}`;
    if (this.unreadable.size > 0) return "Edits that a closed tab left in this browser cannot be read";
    return this.cacheFailure && `This file will not open without a network: ${this.cacheFailure}`;
  }

  async start(cached: Cached | undefined): Promise<void> {
    await this.adoptLeftovers(RELOAD_WAIT_MS, cached?.savedBatches);
    if (this.closed) return;
    this.ticker = setInterval(() => this.tick(), TICK_MS);
    void this.write();
  }

  /** Writes what has changed. While storage fails, that is left to the tick. */
  update(): void {
    const due = this.outboxes.hasUpdate(this.client.outbox.batches) || this.storage.cache.hasCheckpoint;
    if (due && !this.outboxFailure) void this.write();
  }

  saved(batch: Batch): void {
    this.outboxes.saved(batch);
  }

  /** Resolves once the outbox is stored as it is now, or has failed to be. */
  async stored(): Promise<void> {
    if (this.outboxFailure || !this.outboxes.hasUpdate(this.client.outbox.batches)) return;
    await this.writeInTime();
  }

  /** Someone who has lost access keeps their unsaved edits, but not the file. */
  keepFile(keep: boolean): void {
    if (keep === this.caching) return;
    this.caching = keep;
    if (!keep) this.lastWrite = this.lastWrite.then(() => this.storage.cache.forget()).catch(() => undefined);
  }

  async close(): Promise<void> {
    clearInterval(this.ticker);
    await this.writeInTime();
    this.closed = true;
    this.storage.database.close();
    this.locks.release();
  }

  private tick(): void {
    const { client } = this;
    const { cache } = this.storage;
    if (this.outboxFailure || cache.hasEntries) void this.write();
    // Offline, the edits are better left to the tab that may be about to reopen them.
    if (!client.isOnline) return;
    void this.adoptLeftovers(0);

    const now = performance.now();
    if (!cache.needsCheckpoint) return;
    this.refreshAt ??= now + REFRESH.afterMs;
    if (now < this.refreshAt || client.outbox.batches.length > 0) return;
    this.refreshAt = now + REFRESH.everyMs;
    client.reload();
    this.owner.updated();
  }

  private async adoptLeftovers(waitMs: number, savedBatches?: ReadonlyMap<number, number>): Promise<void> {
    try {
      const records = await this.outboxes.claimLeftovers(waitMs);
      if (this.closed || records.length === 0) return;
      for (const record of records) {
        if (record.number <= (savedBatches?.get(record.session) ?? 0)) this.outboxes.saved(record);
        else this.adopt(record);
      }
    } catch (error) {
      this.outboxFailure = describe(error);
    }
    this.owner.updated();
  }

  /** What follows an unreadable batch stays stored too, since a session's batches go in order. */
  private adopt(batch: StoredBatch): void {
    try {
      if (!this.unreadable.has(batch.session)) this.client.adopt(batch);
    } catch {
      this.unreadable.add(batch.session);
    }
  }

  private async writeInTime(): Promise<void> {
    await within(WRITE_WAIT_MS, undefined, () => this.write()).catch(() => {
      this.outboxFailure = "the browser's storage does not answer";
      this.owner.updated();
    });
  }

  private write(): Promise<void> {
    this.nextWrite ??= this.lastWrite.then(async () => {
      this.nextWrite = undefined;
      const before = this.problem;
      if (!this.closed) await this.commit();
      if (this.problem !== before) this.owner.updated();
    });
    this.lastWrite = this.nextWrite;
    return this.nextWrite;
  }

  /**
   * A saved batch leaves the outbox in the transaction that caches its entry, so that the file never
   * reopens without it. If that fails the cache is given up, to make room for the edits.
   */
  private async commit(): Promise<void> {
    const { outboxes, client, locks } = this;
    const { database, cache } = this.storage;
    const forOutbox = outboxes.update(client.outbox.batches);
    const forCache = cache.takeUpdate();
    const attempt = (withCache: boolean): Promise<void> =>
      database.write(["outbox", "files", "entries"], async (writing) => {
        await outboxes.write(writing, forOutbox);
        if (withCache) await cache.write(writing, forCache, this.owner.profile());
      });
    try {
      if (!locks.holds(client.session) && !(await locks.take(client.session, 0))) {
        throw new Error("another tab has this session");
      }
      await attempt(this.caching).catch(async (error: unknown) => {
        await this.giveUpCache(error);
        await attempt(false);
      });
      outboxes.written(forOutbox);
      this.outboxFailure = undefined;
    } catch (error) {
      this.outboxFailure = describe(error);
      return;
    }
    if (!forCache.checkpoint || !this.caching || cache.needsCheckpoint) return;
    this.cacheFailure = undefined;
    await cache.tidy(forCache.checkpoint).catch((error: unknown) => this.giveUpCache(error));
  }

  private async giveUpCache(error: unknown): Promise<void> {
    this.cacheFailure = describe(error);
    this.storage.cache.needsCheckpoint = true;
    await this.storage.cache.forget().catch(() => undefined);
  }
}

function describe(error: unknown): string {
  const isFull = (error as Error | undefined)?.name === "QuotaExceededError";
  return isFull ? "the browser's storage is full" : messageOf(error) || "the browser's storage failed";
}
