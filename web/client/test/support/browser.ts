import "fake-indexeddb/auto";
import { IDBFactory } from "fake-indexeddb";
import { openDB } from "idb";
import { onTestFinished, vi } from "vitest";

type Holder = (lock: object | null) => unknown;

/** As much of Web Locks as the SDK uses. */
class Locks {
  private readonly held = new Map<string, Promise<unknown>>();

  async request(name: string, { ifAvailable, signal }: LockOptions, holder: Holder): Promise<unknown> {
    if (ifAvailable && this.held.has(name)) return holder(null);
    while (this.held.has(name)) await this.held.get(name);
    signal?.throwIfAborted();
    const holding = Promise.resolve(holder({ name })).finally(() => this.held.delete(name));
    this.held.set(name, holding);
    return holding;
  }
}

/** Gives the test a browser profile of its own: empty storage, and no locks held. */
export function newProfile(): void {
  vi.stubGlobal("indexedDB", new IDBFactory());
  vi.stubGlobal("navigator", { locks: new Locks() });
  onTestFinished(() => void vi.restoreAllMocks());
}

/** The tabs that are open never run again, as far as storage can tell, and their locks are free. */
export function crashTabs(databases: readonly IDBDatabase[]): void {
  for (const database of databases) {
    database.transaction = () => {
      throw new Error("the tab has crashed");
    };
  }
  vi.stubGlobal("navigator", { locks: new Locks() });
}

/** Collects the connections that are used from now on. */
export function trackDatabases(): IDBDatabase[] {
  const databases: IDBDatabase[] = [];
  const { transaction } = IDBDatabase.prototype;
  vi.spyOn(IDBDatabase.prototype, "transaction").mockImplementation(function (this: IDBDatabase, ...given) {
    if (!databases.includes(this)) databases.push(this);
    return transaction.apply(this, given);
  });
  return databases;
}

/** Writes to these stores fail until the returned function is called. */
export function fillStorage(...stores: string[]): () => void {
  const { put } = IDBObjectStore.prototype;
  const spy = vi.spyOn(IDBObjectStore.prototype, "put").mockImplementation(function (
    this: IDBObjectStore,
    ...given
  ) {
    if (stores.includes(this.name)) throw new DOMException("", "QuotaExceededError");
    return put.apply(this, given);
  });
  return () => spy.mockRestore();
}

export async function storedCount(store: string): Promise<number> {
  const db = await openDB("artel");
  return db.count(store).finally(() => db.close());
}

/** The seq of the only cached file's checkpoint. */
export async function storedCheckpoint(): Promise<number | undefined> {
  const db = await openDB("artel");
  return (await db.getAll("files").finally(() => db.close()))[0]?.checkpointSeq;
}
