import type { Assets } from "../net/assets.js";
import type { Body } from "../net/http.js";
import type { Batch } from "../sync/batch.js";
import { below, type Database, type OutboxKey, type OutboxRecord, type Writing } from "./database.js";
import type { SessionLocks } from "./locks.js";

/** Saved batches that wait to be removed while storage fails. */
const MOST_REMOVALS = 1000;

/** What the next transaction changes in the outboxes. */
export interface OutboxUpdate {
  readonly put: ReadonlyMap<Batch, OutboxRecord & { revision: number }>;
  readonly remove: readonly OutboxKey[];
}

/** One user's stored outboxes for one file: this tab's own, and those that closed tabs left. */
export class Outboxes {
  /** Which state of each of this tab's batches is stored. */
  private readonly stored = new WeakMap<Batch, { order: number; revision: number }>();
  private readonly toRemove = new Set<OutboxKey>();
  private readonly adopted = new Set<number>();
  private lastOrder = 0;

  constructor(
    private readonly database: Database,
    private readonly locks: SessionLocks,
    private readonly owner: readonly [file: string, user: string],
    private readonly session: number,
  ) {}

  /** Takes over the outboxes whose tabs have gone, and returns their batches in the order to send them. */
  async claimLeftovers(waitMs: number): Promise<OutboxRecord[]> {
    const db = await this.database.get();
    const keys = await db.getAllKeys("outbox", below(...this.owner));
    const sessions = [...new Set(keys.map((key) => key[2]))].filter((session) => !this.isTaken(session));
    // The lock is still held after a claim that failed half way.
    const claim = async (session: number): Promise<OutboxRecord[]> =>
      this.locks.holds(session) || (await this.locks.take(session, waitMs))
        ? db.getAll("outbox", below(...this.owner, session))
        : [];
    const records = (await Promise.all(sessions.map(claim))).flat().sort((a, b) => a.order - b.order);
    this.lastOrder = Math.max(this.lastOrder, records.at(-1)?.order ?? 0);
    return records;
  }

  /** Of what `claimLeftovers` returned, the records that no other call has adopted meanwhile. */
  adopt(claimed: readonly OutboxRecord[]): OutboxRecord[] {
    const records = claimed.filter(({ session }) => !this.isTaken(session));
    for (const { session } of records) this.adopted.add(session);
    return records;
  }

  /** Any of the user's tabs may upload these, since doing so twice does no harm. */
  async loadAssets(assets: Pick<Assets, "has" | "adopt">): Promise<void> {
    const db = await this.database.get();
    for (const key of await db.getAllKeys("assets", below(...this.owner))) {
      const body = assets.has(key[2]) ? undefined : await db.get("assets", key);
      if (body) assets.adopt(key[2], body);
    }
  }

  /** With no `body`, removes it. */
  writeAsset(hash: string, body: Body | undefined): Promise<void> {
    return this.database.write(["assets"], async (writing) => {
      const assets = writing.objectStore("assets");
      await (body ? assets.put(body, [...this.owner, hash]) : assets.delete([...this.owner, hash]));
    });
  }

  saved({ session, number }: { session: number; number: number }): void {
    // A batch that stays behind does no harm: whoever adopts it learns that it was saved.
    if (this.toRemove.size >= MOST_REMOVALS) return;
    this.toRemove.add([...this.owner, session, number]);
  }

  get hasRemovals(): boolean {
    return this.toRemove.size > 0;
  }

  hasUnstored(batches: readonly Batch[]): boolean {
    return batches.some((batch) => this.isUnstored(batch));
  }

  update(batches: readonly Batch[], withRemovals: boolean): OutboxUpdate {
    const put = new Map<Batch, OutboxRecord & { revision: number }>();
    for (const batch of batches.filter((candidate) => this.isUnstored(candidate))) {
      const state = this.stored.get(batch) ?? { order: this.nextOrder(), revision: 0 };
      this.stored.set(batch, state);
      put.set(batch, { ...batch.stored(), order: state.order, revision: batch.revision });
    }
    return { put, remove: withRemovals ? [...this.toRemove] : [] };
  }

  write(writing: Writing, { put, remove }: OutboxUpdate): void {
    const outbox = writing.objectStore("outbox");
    // A request that fails takes the transaction with it, which is where the failure is heard.
    const ignore = (): void => undefined;
    for (const { revision: _, ...record } of put.values()) {
      outbox.put(record, [...this.owner, record.session, record.number]).catch(ignore);
    }
    for (const key of remove) outbox.delete(key).catch(ignore);
  }

  written({ put, remove }: OutboxUpdate): void {
    for (const [batch, { order, revision }] of put) this.stored.set(batch, { order, revision });
    for (const key of remove) this.toRemove.delete(key);
  }

  private isTaken(session: number): boolean {
    return session === this.session || this.adopted.has(session);
  }

  private isUnstored(batch: Batch): boolean {
    return batch.session === this.session && this.stored.get(batch)?.revision !== batch.revision;
  }

  /** The time, unless the clock has gone back. */
  private nextOrder(): number {
    this.lastOrder = Math.max(Date.now(), this.lastOrder + 1);
    return this.lastOrder;
  }
}
