import { call } from "../emitter.js";
import { type ArtelError, isDenial } from "../error.js";
import { delayAfter } from "../net/backoff.js";
import { type Timer, within } from "../time.js";
import { asArtelError, type Stream, type Watcher } from "./stream.js";
import type { Live, LiveState } from "./types.js";

/** A load that takes longer is taken to hang on a dead connection. */
const LOAD_MS = 60_000;

/** However busy the query, it is not loaded more often than this on the server's word. */
const LEAST_GAP_MS = 200;

/** One query's latest value. Loads run one at a time, so an older answer never replaces a newer one. */
export class LiveValue<T> implements Live<T>, Watcher {
  state: LiveState<T> = { status: "loading", value: undefined, error: undefined };
  /** Aborted by a denial or by `stop`. */
  private watching = new AbortController();
  private stopped = false;
  /** The load that has not begun, which will see whatever has changed by then. */
  private nextLoad: Promise<void> | undefined;
  private lastLoad: Promise<void> = Promise.resolve();
  private loadedAt = Number.NEGATIVE_INFINITY;
  private timer: Timer | undefined;
  private failures = 0;
  /** Why changes cannot be heard of at present. */
  private outage: ArtelError | undefined;

  constructor(
    private readonly stream: Stream,
    readonly query: string,
    private readonly load: (signal: AbortSignal) => Promise<T>,
    private readonly listener: (state: LiveState<T>) => void,
  ) {
    stream.add(this);
    void this.refresh();
  }

  refresh(): Promise<void> {
    if (this.stopped) return Promise.resolve();
    if (this.watching.signal.aborted) {
      this.stream.add(this);
      this.watching = new AbortController();
    }
    this.nextLoad ??= this.lastLoad.then(() => {
      this.nextLoad = undefined;
      return this.loadOnce(this.watching.signal);
    });
    this.lastLoad = this.nextLoad;
    return this.nextLoad;
  }

  stop(): void {
    this.stopped = true;
    this.unwatch();
  }

  stale(): void {
    this.outage = undefined;
    this.loadIn(this.loadedAt + LEAST_GAP_MS - performance.now());
  }

  interrupted(error: ArtelError): void {
    this.outage = error;
    if (this.state.status !== "offline") this.set({ ...this.state, status: "offline", error });
  }

  denied(error: ArtelError): void {
    this.unwatch();
    this.set({ status: "denied", value: undefined, error });
  }

  private async loadOnce(signal: AbortSignal): Promise<void> {
    clearTimeout(this.timer);
    this.loadedAt = performance.now();
    try {
      const value = await within(LOAD_MS, signal, (limited) => this.load(limited));
      if (signal.aborted) return;
      this.failures = 0;
      this.set({ status: this.outage ? "offline" : "live", value, error: this.outage });
    } catch (cause) {
      if (signal.aborted) return;
      const error = asArtelError(cause);
      if (isDenial(error)) return this.denied(error);
      this.loadIn(delayAfter(++this.failures));
      this.set({ ...this.state, status: "offline", error });
    }
  }

  private loadIn(ms: number): void {
    if (this.watching.signal.aborted) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), Math.max(0, ms));
  }

  private unwatch(): void {
    this.outage = undefined;
    this.watching.abort();
    clearTimeout(this.timer);
    this.stream.remove(this);
  }

  private set(state: LiveState<T>): void {
    this.state = state;
    call(this.listener, state);
  }
}
