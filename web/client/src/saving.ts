import type { ArtelError } from "./error.js";
import { type Batch, refusalsOf } from "./sync/batch.js";
import type { Outbox, Receipt } from "./sync/outbox.js";
import { type Deferred, deferred } from "./time.js";
import type { Edit } from "./types.js";

/** The promises that wait for edits to be saved. */
export class Saving {
  /** Those under `undefined` wait for the outbox to be empty. */
  private readonly waiting = new Map<Batch | undefined, Deferred<void>>();

  constructor(
    private readonly outbox: Outbox,
    /** Why nothing more will be saved, if that is so. */
    private readonly obstacle: () => ArtelError | undefined,
  ) {}

  /** Its promise is made when it is asked for, so that one nobody wanted is no unhandled rejection. */
  edit(receipt: Receipt | undefined): Edit {
    const outcome = async (): Edit["saved"] => {
      if (receipt) await this.wait(receipt.batch);
      return { refused: refusalsOf(receipt?.slots ?? []) };
    };
    let saved: Edit["saved"] | undefined;
    return {
      get saved() {
        saved ??= outcome();
        return saved;
      },
    };
  }

  wait(batch?: Batch): Promise<void> {
    const waiter = this.waiting.get(batch) ?? deferred<void>();
    this.waiting.set(batch, waiter);
    this.settle();
    return waiter.promise;
  }

  settle(): void {
    for (const [batch, waiter] of this.waiting) {
      const obstacle = this.obstacle();
      if (batch ? batch.saved : this.outbox.batches.length === 0) waiter.resolve();
      else if (obstacle) waiter.reject(obstacle);
      else continue;
      this.waiting.delete(batch);
    }
  }
}
