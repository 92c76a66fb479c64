import type { View } from "./sync/view.js";
import type { Timer } from "./time.js";
import type { Change } from "./types.js";

/** A replay that is quicker than this is not worth putting off. */
const SLOW_REPLAY_MS = 10;

/**
 * Each structural change by a colleague replays the outbox. With a long outbox that could take all the
 * time, and the acknowledgements that would end it wait behind. So after a slow replay, changes gather
 * for as long as it took.
 */
export class Pacer {
  private timer: Timer | undefined;

  constructor(private readonly resume: () => void) {}

  get isResting(): boolean {
    return this.timer !== undefined;
  }

  takeChange(view: View, local: boolean, mayWait: boolean): Change | undefined {
    if (!mayWait) this.stop();
    if (!mayWait || !view.isStale) return view.takeChange(local);
    if (this.isResting) return undefined;
    const start = performance.now();
    const change = view.takeChange(local);
    const tookMs = performance.now() - start;
    if (tookMs > SLOW_REPLAY_MS) {
      this.timer = setTimeout(() => {
        this.stop();
        this.resume();
      }, tookMs);
    }
    return change;
  }

  private stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
