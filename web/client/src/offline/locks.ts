import { deferred, within } from "../time.js";

/** A session's outbox belongs to the tab that holds its Web Lock. The browser frees it when the tab goes. */
export class SessionLocks {
  private readonly held = new Set<number>();
  private readonly released = deferred<void>();

  constructor(private readonly file: string) {}

  holds(session: number): boolean {
    return this.held.has(session);
  }

  /** Takes the lock if it is free within `waitMs`, and keeps it until `release`. */
  async take(session: number, waitMs: number): Promise<boolean> {
    if (await this.request(session, { ifAvailable: true })) return true;
    if (waitMs === 0) return false;
    return within(waitMs, undefined, (signal) => this.request(session, { signal })).catch(() => false);
  }

  release(): void {
    this.released.resolve();
  }

  private request(session: number, options: LockOptions): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const hold = (lock: Lock | null): Promise<void> | undefined => {
        resolve(lock !== null);
        if (!lock) return undefined;
        this.held.add(session);
        return this.released.promise;
      };
      navigator.locks.request(`artel ${this.file} ${session}`, options, hold).catch(reject);
    });
  }
}
