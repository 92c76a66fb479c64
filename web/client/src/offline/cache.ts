import { bytesOf, pageOfRow, rowsOf } from "../document/manifest.js";
import { Entries, type Entry, Manifest, type Mark, type PartitionRef } from "../gen/artel/storage.js";
import { toHex } from "../hex.js";
import type { Profile } from "../net/http.js";
import type { Loader } from "../net/loader.js";
import type { Recorder } from "../sync/client.js";
import { Replica, START } from "../sync/replica.js";
import type { ObjectId } from "../types.js";
import { below, type Database, type FileRecord, type Writing } from "./database.js";
import { StoredShelf } from "./shelf.js";

/** Past these, the files that were used longest ago go, unless they have unsaved edits. */
const MOST_FILES = 100;
const MOST_BYTES = 4 * 2 ** 30;

/** Past this no more entries are kept until the next checkpoint. */
const MOST_ENTRIES_WEIGHT = 64 << 20;

/** What applying an entry costs beside its bytes. */
const ENTRY_WEIGHT = 200;

/** Entries that are held in memory until a cached checkpoint covers them. */
const MOST_LOGGED = 100_000;

export interface Cached {
  readonly profile: Profile;
  readonly replica: Replica;
  /** Per session, the last batch among the cached entries, up to its first refusal. */
  readonly savedBatches: ReadonlyMap<number, number>;
}

interface NewCheckpoint {
  readonly manifest: Manifest;
  /** The entries that are cached may not lead to it. */
  readonly reloaded: boolean;
  /** All that is to stay readable offline is on the shelf. */
  filled: boolean;
}

/** What the next transaction can add to the cache. */
export interface CacheUpdate {
  readonly hasNews: boolean;
  readonly checkpoint: NewCheckpoint | undefined;
  /** The saved entries that follow `base`. */
  readonly base: Mark;
  readonly entries: readonly Entry[];
}

/**
 * A checkpoint of the file, the parts of it that have been loaded, and the saved entries since.
 * Every tab that has the file open adds to it.
 */
export class Cache implements Recorder {
  readonly shelf: StoredShelf;
  onFailure: (error: unknown) => void = () => undefined;
  private next: NewCheckpoint | undefined;
  /** The entries after `base`, so that this tab can go on from wherever another has left the cache. */
  private log: Entry[] = [];
  private base = START;
  private savedSeq = 0;
  private offeredSeq = 0;

  constructor(
    private readonly database: Database,
    private readonly file: string,
  ) {
    this.shelf = new StoredShelf(database, file, (error) => this.onFailure(error));
  }

  /** With the page objects, and none of their content. */
  async load(loader: Loader): Promise<Cached | undefined> {
    const reading = (await this.database.get()).transaction(["files", "entries"]);
    const [record, runs] = await Promise.all([
      reading.objectStore("files").get(this.file),
      reading.objectStore("entries").getAll(below(this.file)),
      reading.done,
      this.shelf.list(),
    ]);
    if (!record) return undefined;
    const manifest = Manifest.decode(record.checkpoint);
    const replica = new Replica(manifest, await loader.pages(manifest));
    const savedBatches = new Map<number, number>();
    const refused = new Set<number>();
    this.base = replica.mark;
    this.log = runs.flatMap((run) => Entries.decode(run).list);
    for (const entry of this.log) {
      if (entry.seq !== replica.mark.seq + 1) return undefined;
      replica.apply(entry);
      if (entry.refusals.length > 0) refused.add(entry.session);
      if (!refused.has(entry.session)) savedBatches.set(entry.session, entry.batch);
    }
    this.savedSeq = this.offeredSeq = replica.mark.seq;
    return { profile: record.profile, replica, savedBatches };
  }

  reloaded(manifest: Manifest, entries: readonly Entry[]): void {
    this.next = { manifest, reloaded: true, filled: false };
    this.base = manifest.mark ?? START;
    this.log = entries.slice();
    this.savedSeq = this.offeredSeq = this.base.seq;
  }

  followed(manifest: Manifest): void {
    this.next = { manifest, reloaded: this.isBehindReload, filled: false };
  }

  applied(entry: Entry): void {
    if (this.log.push(entry) > MOST_LOGGED) this.trimLog(entry.seq - MOST_LOGGED / 2);
  }

  saved(seq: number): void {
    this.savedSeq = seq;
  }

  get needsFilling(): boolean {
    return this.next?.filled === false;
  }

  /** What is cached is from before a reload, so this client's entries cannot be added to it. */
  get isBehindReload(): boolean {
    return this.next?.reloaded === true && !this.next.filled;
  }

  get hasEntries(): boolean {
    return !this.isBehindReload && this.lastSaved > this.offeredSeq;
  }

  /** Fetches the new checkpoint's state of all that is loaded or cached, so that it still opens offline. */
  async fill(loader: Loader, isLoaded: (page: ObjectId) => boolean): Promise<void> {
    const { next } = this;
    const record = await (await this.database.get()).get("files", this.file);
    const old = record && Manifest.decode(record.checkpoint);
    const shelved = await this.shelf.list();
    const chunksOf = async (row: PartitionRef): Promise<string[]> =>
      (await loader.index(toHex(row.index))).chunks.map(({ hash }) => toHex(hash));
    for (const row of next?.manifest.partitions ?? []) {
      const page = pageOfRow(row);
      const isWhole = page === undefined || isLoaded(page);
      const oldRows = old ? rowsOf(old, page) : [];
      const cachedRows = oldRows.filter(({ index }) => shelved.has(toHex(index)));
      const isSame = ({ partition }: PartitionRef): boolean => partition?.shared === row.partition?.shared;
      const before = cachedRows.find(isSame);
      // A part that a cached page did not have before belongs with it.
      if (!isWhole && !before && (cachedRows.length === 0 || oldRows.some(isSame))) continue;
      // An unchanged chunk is on the shelf if it ever was needed.
      const unchanged = new Set(before && !isWhole ? await chunksOf(before) : []);
      for (const hash of [toHex(row.index), ...(await chunksOf(row))]) {
        if (!shelved.has(hash) && !unchanged.has(hash) && !(await this.shelf.get(hash)))
          await loader.shelve(hash);
      }
    }
    // The copy that this one replaces would open offline.
    if (record) await this.shelf.flush();
    if (next) next.filled = true;
  }

  takeUpdate(): CacheUpdate {
    const { base, next, hasEntries, lastSaved } = this;
    if (this.isBehindReload) return { hasNews: false, checkpoint: undefined, base, entries: [] };
    const checkpoint = next?.filled ? next : undefined;
    const entries = this.log.slice(0, Math.max(0, lastSaved - base.seq));
    this.offeredSeq = lastSaved;
    if (checkpoint) {
      this.next = undefined;
      this.trimLog(checkpoint.manifest.mark?.seq ?? 0);
    }
    return { hasNews: hasEntries || checkpoint !== undefined, checkpoint, base, entries };
  }

  async write(writing: Writing, { checkpoint, base, entries }: CacheUpdate, profile: Profile): Promise<void> {
    const [files, runs] = [writing.objectStore("files"), writing.objectStore("entries")];
    let record = await files.get(this.file);
    const fresh = checkpoint && this.newRecord(checkpoint.manifest, profile);
    if (fresh && (checkpoint.reloaded || !record || record.checkpointSeq < fresh.checkpointSeq)) {
      await runs.delete(below(this.file));
      record = fresh;
    }
    if (!record) return;
    // Another tab may have added some of them already.
    const done = record.mark.seq - base.seq;
    const follows = (done === 0 ? base : entries[done - 1])?.lock === record.mark.lock;
    const list = follows && record.entriesWeight < MOST_ENTRIES_WEIGHT ? entries.slice(done) : [];
    const last = list.at(-1);
    if (last) {
      const run = Entries.encode({ list }).finish();
      await runs.put(run, [this.file, record.mark.seq + 1]);
      record.mark = { lock: last.lock, seq: last.seq };
      record.entriesWeight += run.length + list.length * ENTRY_WEIGHT;
    }
    await files.put({ ...record, profile, usedAt: Date.now() });
  }

  /** Drops what a new checkpoint has made needless, and the files that no longer fit. */
  async tidy(loader: Loader): Promise<void> {
    const db = await this.database.get();
    const needless = await this.shelf.list();
    const records = (await db.getAll("files")).sort((a, b) => b.usedAt - a.usedAt);
    const own = records.find(({ file }) => file === this.file);
    for (const { index } of own ? Manifest.decode(own.checkpoint).partitions : []) {
      if (!needless.delete(toHex(index))) continue;
      for (const { hash } of (await loader.index(toHex(index))).chunks) needless.delete(toHex(hash));
    }
    // Pages may be loading from a still newer one.
    if (this.next) needless.clear();
    await this.database.write(["chunks"], async (writing) => {
      for (const hash of needless) await writing.objectStore("chunks").delete([this.file, hash]);
    });
    let bytes = 0;
    for (const [index, { file, checkpointBytes, entriesWeight }] of records.entries()) {
      bytes += checkpointBytes + entriesWeight;
      const fits = index < MOST_FILES && bytes <= MOST_BYTES;
      if (!fits && file !== this.file && (await db.count("outbox", below(file))) === 0)
        await this.forget(file);
    }
  }

  forget(file = this.file): Promise<void> {
    if (file === this.file) {
      this.next = undefined;
      this.shelf.dropWaiting();
    }
    return this.database.write(["files", "chunks", "entries"], async (writing) => {
      await writing.objectStore("files").delete(file);
      await writing.objectStore("chunks").delete(below(file));
      await writing.objectStore("entries").delete(below(file));
    });
  }

  private get lastSaved(): number {
    return Math.min(this.savedSeq, this.base.seq + this.log.length);
  }

  private trimLog(throughSeq: number): void {
    const last = this.log.splice(0, throughSeq - this.base.seq).at(-1);
    if (last) this.base = { lock: last.lock, seq: last.seq };
  }

  private newRecord(checkpoint: Manifest, profile: Profile): FileRecord {
    const mark = checkpoint.mark ?? START;
    return {
      file: this.file,
      profile,
      usedAt: Date.now(),
      checkpoint: Manifest.encode(checkpoint).finish(),
      checkpointSeq: mark.seq,
      checkpointBytes: bytesOf(checkpoint.partitions),
      mark,
      entriesWeight: 0,
    };
  }
}
