import type { Timer } from "../time.js";

const QUIET_MS = 2000;
const ANSWER_MS = 3000;

/** The answer waits behind what was sent before the heartbeat. */
const SLOW_LINK_BYTES_PER_MS = 64;

/** Downloads and uploads can fill the link. */
const BUSY_LINK_MS = 10_000;

/** A page that was blocked or asleep may run the timer before the answer that is already there. */
const LAST_CHANCE_MS = 250;

const GROWTH = 1.5;
const MOST_GROWTH = 12;

export interface Watched {
  sendHeartbeat(): void;
  isBusy(): boolean;
  dead(): void;
}

/**
 * Finds a link that has died silently, in either direction. The time runs from when a heartbeat was
 * really sent, so timers that a hidden tab delays only delay the question.
 */
export class Watchdog {
  private timer: Timer | undefined;
  private sentBytes = 0;
  private heardOther = false;
  private readonly patience: number;

  /** `timeouts` counts the connections in a row that were taken for dead: the link may just be slow. */
  constructor(
    private readonly watched: Watched,
    timeouts: number,
  ) {
    this.patience = Math.min(GROWTH ** timeouts, MOST_GROWTH);
    this.answered();
  }

  sent(bytes: number): void {
    this.sentBytes += bytes;
  }

  heard(): void {
    this.heardOther = true;
  }

  answered(): void {
    this.after(QUIET_MS, () => this.ask());
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private ask(): void {
    const ms = ANSWER_MS + this.sentBytes / SLOW_LINK_BYTES_PER_MS;
    this.sentBytes = 0;
    this.heardOther = false;
    this.watched.sendHeartbeat();
    this.after(ms * this.patience, () => this.overdue());
  }

  /** Other messages show that the answer may be queued behind them, but not that ours get through. */
  private overdue(): void {
    const excuse = this.watched.isBusy() ? BUSY_LINK_MS : this.heardOther ? ANSWER_MS : 0;
    this.after(excuse * this.patience + LAST_CHANCE_MS, () => this.watched.dead());
  }

  private after(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }
}
