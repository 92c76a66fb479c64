// What is kept in IndexedDB. People's unsaved work lives in this format, so a later release must read
// it: raise VERSION and convert in `upgrade`. An earlier release then finds that it cannot open it.

import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB, type StoreNames } from "idb";
import type { Mark } from "../gen/artel/storage.js";
import type { Body, Profile } from "../net/http.js";
import type { StoredBatch } from "../sync/batch.js";
import { within } from "../time.js";

const NAME = "artel";
const VERSION = 1;
const OPEN_MS = 5000;

export interface FileRecord {
  /** The file's address. */
  readonly file: string;
  /** Of whoever had it open last. */
  profile: Profile;
  usedAt: number;
  /** An encoded `Manifest`. */
  readonly checkpoint: Uint8Array;
  readonly checkpointSeq: number;
  /** Of all its pages, cached or not, before compression. */
  readonly checkpointBytes: number;
  /** The last entry that is kept. */
  mark: Mark;
  entriesWeight: number;
}

export interface OutboxRecord extends StoredBatch {
  /** A batch may build on those with a lower order, whatever their session. */
  readonly order: number;
}

export type OutboxKey = [file: string, user: string, session: number, number: number];

interface Schema extends DBSchema {
  files: { key: string; value: FileRecord };
  /** Chunks and indexes, as zstd frames. */
  chunks: { key: [file: string, hash: string]; value: Uint8Array };
  /** Encoded `Entries`, each a run that follows the one before. */
  entries: { key: [file: string, firstSeq: number]; value: Uint8Array };
  /** Those that wait to be uploaded. */
  assets: { key: [file: string, user: string, hash: string]; value: Body };
  outbox: { key: OutboxKey; value: OutboxRecord };
}

export type Writing = IDBPTransaction<Schema, StoreNames<Schema>[], "readwrite">;

/** All keys that begin with these parts. */
export function below(...prefix: (string | number)[]): IDBKeyRange {
  return IDBKeyRange.bound(prefix, [...prefix, []]);
}

export class Database {
  private opening: Promise<IDBPDatabase<Schema>> | undefined;
  private closed = false;

  /** Opens it again if the browser has closed it, or if it could not be opened before. */
  get(): Promise<IDBPDatabase<Schema>> {
    if (this.closed) return Promise.reject(new Error("the file is closed"));
    this.opening ??= within(OPEN_MS, undefined, async () =>
      openDB<Schema>(NAME, VERSION, {
        upgrade(db) {
          db.createObjectStore("files", { keyPath: "file" });
          for (const store of ["chunks", "entries", "assets", "outbox"] as const) db.createObjectStore(store);
        },
        blocking: () => this.release(),
        terminated: () => this.release(),
      }),
    ).catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    });
    return this.opening;
  }

  /** All of it is written, or none. */
  async write(stores: StoreNames<Schema>[], work: (transaction: Writing) => Promise<unknown>): Promise<void> {
    const transaction = (await this.get()).transaction(stores, "readwrite");
    const worked = work(transaction).catch((error: unknown) => {
      if (!transaction.error) transaction.abort();
      throw error;
    });
    const results = await Promise.allSettled([worked, transaction.done]);
    for (const result of results) if (result.status === "rejected") throw transaction.error ?? result.reason;
  }

  close(): void {
    this.closed = true;
    this.release();
  }

  private release(): void {
    this.opening?.then((db) => db.close()).catch(() => undefined);
    this.opening = undefined;
  }
}
