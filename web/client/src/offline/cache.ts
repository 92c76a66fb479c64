import { Entries, type Entry, Manifest, type Mark } from "../gen/artel/storage.js";
import type { Profile } from "../net/http.js";
import { type ChunkShelf, chunkHashes, type Loader } from "../net/loader.js";
import type { Recorder } from "../sync/client.js";
import { applyEntry, type Replica, START } from "../sync/replica.js";
import { below, type Database, type FileRecord, type Writing } from "./database.js";

/** Past these, the files that were used longest ago go, unless they have unsaved edits. */
const MOST_FILES = 100;
const MOST_BYTES = 2 ** 30;

/** Past this a newer checkpoint is asked for, and at twice this no more entries are kept. */
const MOST_ENTRIES_WEIGHT = 16 << 20;

/** What applying an entry costs beside its bytes. */
const ENTRY_WEIGHT = 200;

/** Entries that wait to be saved or written. */
const MOST_QUEUED = 100_000;

export interface Cached {
  readonly profile: Profile;
  readonly replica: Replica;
  /** Per session, the last batch among the cached entries, up to its first refusal. */
  readonly savedBatches: ReadonlyMap<number, number>;
}

interface Queued {
  readonly after: Mark;
  readonly entry: Entry;
}

/** What the next transaction adds to the cache. */
export interface CacheUpdate {
  readonly checkpoint: Manifest | undefined;
  readonly entries: readonly Queued[];
}

/** The file's last checkpoint and the saved entries since. Every tab that has the file open adds to it. */
export class Cache implements Recorder, ChunkShelf {
  /** Only a newer checkpoint can bring it up to date, or back within its limit. */
  needsCheckpoint = false;
  private checkpoint: Manifest | undefined;
  private queue: Queued[] = [];
  private tail = START;
  private savedSeq = 0;

  constructor(
    private readonly database: Database,
    private readonly file: string,
  ) {}

  /** `undefined` if the file is not there whole. */
  async load(loader: Loader): Promise<Cached | undefined> {
    const reading = (await this.database.get()).transaction(["files", "entries"]);
    const [record, runs] = await Promise.all([
      reading.objectStore("files").get(this.file),
      reading.objectStore("entries").getAll(below(this.file)),
      reading.done,
    ]);
    if (!record) return undefined;
    const manifest = Manifest.decode(record.checkpoint);
    const document = await loader.checkpoint(manifest, () =>
      Promise.reject(new Error("a chunk is not cached")),
    );
    const replica = { document, mark: manifest.mark ?? START };
    const savedBatches = new Map<number, number>();
    const refused = new Set<number>();
    for (const entry of runs.flatMap((run) => Entries.decode(run).list)) {
      if (entry.seq !== replica.mark.seq + 1) return undefined;
      applyEntry(replica, entry);
      if (entry.refusals.length > 0) refused.add(entry.session);
      if (!refused.has(entry.session)) savedBatches.set(entry.session, entry.batch);
    }
    this.tail = replica.mark;
    return { profile: record.profile, replica, savedBatches };
  }

  async chunk(hash: string): Promise<Uint8Array | undefined> {
    return this.database
      .get()
      .then((db) => db.get("chunks", [this.file, hash]))
      .catch(() => undefined);
  }

  /** A failure comes to light in `tidy`. */
  async putChunk(hash: string, stored: Uint8Array): Promise<void> {
    const put = async (writing: Writing): Promise<unknown> =>
      writing.objectStore("chunks").put(stored, [this.file, hash]);
    await this.database.write(["chunks"], put).catch(() => undefined);
  }

  reloaded(checkpoint: Manifest, entries: readonly Entry[]): void {
    this.checkpoint = checkpoint;
    this.queue = [];
    this.tail = checkpoint.mark ?? START;
    this.savedSeq = this.tail.seq;
    for (const entry of entries) this.applied(entry);
  }

  applied(entry: Entry): void {
    if (this.queue.length >= MOST_QUEUED) this.queue = [];
    this.queue.push({ after: this.tail, entry });
    this.tail = { lock: entry.lock, seq: entry.seq };
  }

  saved(seq: number): void {
    this.savedSeq = seq;
  }

  get hasCheckpoint(): boolean {
    return this.checkpoint !== undefined;
  }

  get hasEntries(): boolean {
    return (this.queue[0]?.entry.seq ?? Number.POSITIVE_INFINITY) <= this.savedSeq;
  }

  takeUpdate(): CacheUpdate {
    const { checkpoint, queue, savedSeq } = this;
    this.checkpoint = undefined;
    return {
      checkpoint,
      entries: queue.splice(0, queue.findLastIndex(({ entry }) => entry.seq <= savedSeq) + 1),
    };
  }

  async write(writing: Writing, { checkpoint, entries }: CacheUpdate, profile: Profile): Promise<void> {
    const [files, runs] = [writing.objectStore("files"), writing.objectStore("entries")];
    if (checkpoint) await runs.delete(below(this.file));
    const record = checkpoint ? this.newRecord(checkpoint, profile) : await files.get(this.file);
    this.needsCheckpoint = true;
    if (!record) return;
    // Another tab may have added some of them already.
    const next = entries.findIndex(
      ({ after }) => after.seq === record.mark.seq && after.lock === record.mark.lock,
    );
    const list = next < 0 ? [] : entries.slice(next).map(({ entry }) => entry);
    const last = list.at(-1);
    if (last && record.entriesWeight < 2 * MOST_ENTRIES_WEIGHT) {
      const run = Entries.encode({ list }).finish();
      await runs.put(run, [this.file, record.mark.seq + 1]);
      record.mark = { lock: last.lock, seq: last.seq };
      record.entriesWeight += run.length + list.length * ENTRY_WEIGHT;
    }
    const isBehind = record.mark.seq < (entries.at(-1)?.entry.seq ?? 0);
    this.needsCheckpoint = isBehind || record.entriesWeight > MOST_ENTRIES_WEIGHT;
    await files.put({ ...record, profile, usedAt: Date.now() });
  }

  /** Drops what a new checkpoint has made needless, and throws if one of its chunks was not kept. */
  async tidy(checkpoint: Manifest): Promise<void> {
    const db = await this.database.get();
    const missing = new Set(chunkHashes(checkpoint));
    await this.database.write(["chunks"], async (writing) => {
      const chunks = writing.objectStore("chunks");
      for (const key of await chunks.getAllKeys(below(this.file)))
        if (!missing.delete(key[1])) await chunks.delete(key);
    });
    const records = (await db.getAll("files")).sort((a, b) => b.usedAt - a.usedAt);
    let bytes = 0;
    for (const [index, { file, checkpointBytes, entriesWeight }] of records.entries()) {
      bytes += checkpointBytes + entriesWeight;
      const fits = index < MOST_FILES && bytes <= MOST_BYTES;
      if (!fits && file !== this.file && (await db.count("outbox", below(file))) === 0)
        await this.forget(file);
    }
    if (missing.size > 0) throw new Error("not all of it could be stored");
  }

  forget(file = this.file): Promise<void> {
    return this.database.write(["files", "chunks", "entries"], async (writing) => {
      await writing.objectStore("files").delete(file);
      await writing.objectStore("chunks").delete(below(file));
      await writing.objectStore("entries").delete(below(file));
    });
  }

  private newRecord(checkpoint: Manifest, profile: Profile): FileRecord {
    const chunks = checkpoint.partitions.flatMap((partition) => partition.chunks);
    return {
      file: this.file,
      profile,
      usedAt: Date.now(),
      checkpoint: Manifest.encode(checkpoint).finish(),
      checkpointBytes: chunks.reduce((sum, chunk) => sum + chunk.bytes, 0),
      mark: checkpoint.mark ?? START,
      entriesWeight: 0,
    };
  }
}
