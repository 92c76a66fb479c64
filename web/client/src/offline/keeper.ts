import { ArtelError, messageOf } from "../error.js";
import type { AssetStore, Assets } from "../net/assets.js";
import type { Body, Profile } from "../net/http.js";
import type { Loader } from "../net/loader.js";
import type { Batch, StoredBatch } from "../sync/batch.js";
import type { Client } from "../sync/client.js";
import { readBatch } from "../sync/outbox.js";
import { type Timer, within } from "../time.js";
import type { Cache, Cached } from "./cache.js";
import type { Database, Writing } from "./database.js";
import { SessionLocks } from "./locks.js";
import { Outboxes, type OutboxUpdate } from "./outboxes.js";

/** How often colleagues' entries are written, failed writes tried again, and closed tabs looked for. */
const TICK_MS = 1000;

/** How long a batch waits to be stored before it is sent all the same. */
const WRITE_WAIT_MS = 3000;

/** A drag edits in every frame. While online its writes are this far apart, unless a batch is to be sent. */
const WRITE_PAUSE_MS = 100;

const ASSET_WAIT_MS = 10_000;

/** A page that is being reloaded may hold its lock a moment longer. */
const RELOAD_WAIT_MS = 500;

/** After the parts of a new checkpoint could not be fetched. */
const REFILL_WAIT_MS = 10_000;

export interface Storage {
  readonly file: string;
  readonly database: Database;
  readonly cache: Cache;
}

export interface KeeperOwner {
  readonly assets: Assets;
  profile(): Profile;
  /** The outbox or `problem` has changed. */
  updated(): void;
}

/** Keeps one tab's outbox and the file's cache in IndexedDB, and takes over from tabs that have closed. */
export class Keeper implements AssetStore {
  private readonly locks: SessionLocks;
  private readonly outboxes: Outboxes;
  private readonly unreadable = new Set<number>();
  /** Why each asset that waits to be uploaded is not stored. */
  private readonly assetFailures = new Map<string, string>();
  private outboxFailure: string | undefined;
  private cacheFailure: string | undefined;
  /** The write that has not begun, which will carry whatever has changed by then. */
  private nextWrite: Promise<void> | undefined;
  private lastWrite: Promise<void> = Promise.resolve();
  private ticker: ReturnType<typeof setInterval> | undefined;
  private pause: Timer | undefined;
  private filling: Promise<void> | undefined;
  private refillAt = 0;
  private cachedProfile: Profile | undefined;
  private caching = true;
  private closed = false;

  constructor(
    private readonly storage: Storage,
    private readonly client: Client,
    private readonly loader: Loader,
    private readonly owner: KeeperOwner,
  ) {
    const { file, database, cache } = storage;
    this.locks = new SessionLocks(file);
    this.outboxes = new Outboxes(database, this.locks, [file, owner.profile().user.id], client.session);
    client.recorder = cache;
    cache.onFailure = (error) => {
      this.cacheFailure = describe(error);
      owner.updated();
    };
  }

  get problem(): string | undefined {
    const failure = this.outboxFailure ?? this.assetFailures.values().next().value;
    if (failure) return `Unsaved edits will not survive closing this tab: ${failure}`;
    if (this.unreadable.size > 0) return "Edits that a closed tab left in this browser cannot be read";
    return this.cacheFailure && `This file will not open without a network: ${this.cacheFailure}`;
  }

  async start(cached: Cached | undefined): Promise<void> {
    await this.adoptLeftovers(RELOAD_WAIT_MS, cached?.savedBatches);
    if (this.closed) return;
    this.ticker = setInterval(() => this.tick(), TICK_MS);
    globalThis.addEventListener?.("pagehide", this.onPageHide);
    void this.write();
  }

  /** Writes what has changed. While storage fails, that is left to the tick. */
  update(): void {
    const { client, storage } = this;
    if (storage.cache.needsFilling && client.isOnline && performance.now() >= this.refillAt)
      this.filling ??= this.fill();
    if (!this.hasOutboxUpdate || this.outboxFailure || (this.pause !== undefined && client.isOnline)) return;
    void this.write();
    this.pause ??= setTimeout(() => {
      this.pause = undefined;
      if (!this.closed) this.update();
    }, WRITE_PAUSE_MS);
  }

  saved(batch: Batch): void {
    this.outboxes.saved(batch);
  }

  async putAsset(hash: string, body: Body): Promise<void> {
    await within(ASSET_WAIT_MS, undefined, () => this.outboxes.writeAsset(hash, body)).catch(
      (error: unknown) => {
        this.assetFailures.set(hash, describe(error));
      },
    );
  }

  async removeAsset(hash: string): Promise<void> {
    this.assetFailures.delete(hash);
    await this.outboxes.writeAsset(hash, undefined).catch(() => undefined);
  }

  /** Resolves once the outbox is stored as it is now, or has failed to be. */
  async stored(): Promise<void> {
    if (this.outboxFailure || !this.hasOutboxUpdate) return;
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
    await within(WRITE_WAIT_MS, undefined, async () => {
      await this.filling;
      await this.storage.cache.shelf.flush();
    }).catch(() => undefined);
    await this.writeInTime();
    globalThis.removeEventListener?.("pagehide", this.onPageHide);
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
    this.update();
  }

  /** Until a reloaded file is cached, its saved batches stay in the outbox, since the old copy lacks them. */
  private get hasOutboxUpdate(): boolean {
    const { outboxes, client, storage } = this;
    return (
      outboxes.hasUnstored(client.outbox.batches) || (outboxes.hasRemovals && !storage.cache.isBehindReload)
    );
  }

  private async fill(): Promise<void> {
    const isLoaded = (page: string): boolean =>
      this.client.shown?.confirmed.document.isAbsent(page) === false;
    try {
      await this.storage.cache.fill(this.loader, isLoaded);
    } catch (error) {
      if (error instanceof ArtelError) this.refillAt = performance.now() + REFILL_WAIT_MS;
      else await this.giveUpCache(error);
    }
    this.filling = undefined;
    await this.write();
    this.owner.updated();
  }

  private async adoptLeftovers(waitMs: number, savedBatches?: ReadonlyMap<number, number>): Promise<void> {
    try {
      const records = await this.outboxes.claimLeftovers(waitMs);
      // At the start there may be assets that no edit names yet.
      if (records.length > 0 || !this.ticker) await this.outboxes.loadAssets(this.owner.assets);
      if (this.closed || records.length === 0) return;
      const batches: Batch[] = [];
      for (const record of this.outboxes.adopt(records)) {
        if (record.number <= (savedBatches?.get(record.session) ?? 0)) this.outboxes.saved(record);
        else batches.push(...this.read(record));
      }
      this.client.adopt(batches);
    } catch (error) {
      this.outboxFailure = describe(error);
    }
    this.owner.updated();
  }

  /** What follows an unreadable batch stays stored too, since a session's batches go in order. */
  private read(stored: StoredBatch): Batch[] {
    try {
      return this.unreadable.has(stored.session) ? [] : [readBatch(stored)];
    } catch {
      this.unreadable.add(stored.session);
      return [];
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
   * reopens without it. If that fails, the outbox is written alone.
   */
  private async commit(): Promise<void> {
    const { outboxes, client, locks } = this;
    const { database, cache } = this.storage;
    const forOutbox = outboxes.update(client.outbox.batches, !cache.isBehindReload);
    const forCache = cache.takeUpdate();
    const { checkpoint, hasNews } = forCache;
    const profile = this.owner.profile();
    const writeBoth = async (writing: Writing): Promise<void> => {
      outboxes.write(writing, forOutbox);
      await cache.write(writing, forCache, profile);
    };
    let cached = false;
    try {
      if (!locks.holds(client.session) && !(await locks.take(client.session, 0))) {
        throw new Error("another tab has this session");
      }
      if (this.caching && (hasNews || profile !== this.cachedProfile)) {
        this.cachedProfile = profile;
        try {
          await database.write(["outbox", "files", "entries"], writeBoth);
          cached = true;
        } catch (error) {
          if (checkpoint || isFull(error)) await this.giveUpCache(error);
        }
      }
      if (!cached) await this.writeOutbox(forOutbox);
      outboxes.written(forOutbox);
      this.outboxFailure = undefined;
    } catch (error) {
      this.outboxFailure = describe(error);
    }
    if (!checkpoint || !cached) return;
    this.cacheFailure = undefined;
    await cache.tidy(this.loader).catch((error: unknown) => this.giveUpCache(error));
  }

  /** It is committed at once, so it needs nothing more from a page that may be going away. */
  private writeOutbox(update: OutboxUpdate): Promise<void> {
    return this.storage.database.write(["outbox"], async (writing) => {
      this.outboxes.write(writing, update);
      writing.commit();
    });
  }

  /** There is no time left to wait for the write before. */
  private readonly onPageHide = (): void => {
    const update = this.outboxes.update(this.client.outbox.batches, false);
    if (update.put.size === 0 || !this.locks.holds(this.client.session)) return;
    this.writeOutbox(update).catch(() => undefined);
  };

  /** That also makes room for the edits. */
  private async giveUpCache(error: unknown): Promise<void> {
    this.cacheFailure = describe(error);
    await this.storage.cache.forget().catch(() => undefined);
  }
}

function isFull(error: unknown): boolean {
  return (error as Error | undefined)?.name === "QuotaExceededError";
}

function describe(error: unknown): string {
  return isFull(error) ? "the browser's storage is full" : messageOf(error) || "the browser's storage failed";
}
