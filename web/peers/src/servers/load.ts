import { setTimeout as sleep } from "node:timers/promises";
import { cpuMs, percentile } from "../usage";
import type { Move } from "../workload";
import type { Client, Site } from "./site";

export const WINDOW_MS = 10_000;
/** A move that has not arrived so long after the window counts as never delivered. */
const DRAIN_MS = 5000;

export interface Stream {
  next: number;
  period: number;
  send(): void;
}

interface Window {
  expected: number;
  delays: number[];
}

export interface Usage {
  cpuPercent: number;
  cpuPerChangeUs: number;
  p95Ms: number;
  kbPerClientS: number;
  /** Some moves were never delivered, or a socket was closed. */
  saturated: boolean;
}

/** One file's moves by their `x`: when each left, and the window that it counts in. */
export type Sent = Map<number, { at: number; window: Window | undefined }>;

export function observer(sent: Sent): (x: number) => void {
  return (x) => {
    const move = sent.get(x);
    move?.window?.delays.push(performance.now() - move.at);
  };
}

/** Senders that keep to their times whatever the server does. */
export class Load {
  readonly streams: Stream[] = [];
  #window: Window | undefined;

  constructor() {
    setInterval(() => {
      for (const stream of this.streams) {
        for (const now = performance.now(); stream.next <= now; stream.next += stream.period) stream.send();
      }
    }, 1);
  }

  add<T>(items: readonly T[], rate: number, afterMs: number, send: (item: T, index: number) => void): void {
    let index = 0;
    const sendNext = (): unknown => index < items.length && send(items[index] as T, index++);
    this.streams.push({ period: 1000 / rate, next: performance.now() + afterMs, send: sendNext });
  }

  /** Gives a function that sends the client's edits, of which `observers` are to see each. */
  editor(
    client: Client,
    moves: Move[],
    edits: unknown[],
    sent: Sent,
    observers: number,
  ): (move: Move, index: number) => void {
    const messages = moves.map((_, index) => client.protocol.edit(edits[index], index));
    return ({ x }, index) => {
      sent.set(x, { at: performance.now(), window: this.#window });
      if (this.#window) this.#window.expected += observers;
      client.send(messages[index] ?? []);
    };
  }

  async measure(site: Site, clients: readonly Client[]): Promise<Usage> {
    const read = (): { ms: number; cpu: number; bytes: number; changes: number } => ({
      ms: performance.now(),
      cpu: cpuMs(site.pid),
      bytes: clients.reduce((sum, { bytes }) => sum + bytes, 0),
      changes: clients.reduce((sum, { acknowledged }) => sum + acknowledged, 0),
    });
    const window: Window = { expected: 0, delays: [] };
    const before = read();
    this.#window = window;
    await sleep(WINDOW_MS);
    this.#window = undefined;
    const after = read();
    const isDelivered = (): boolean => window.delays.length >= window.expected;
    while (!isDelivered() && performance.now() < after.ms + DRAIN_MS) await sleep(20);
    const [ms, cpu] = [after.ms - before.ms, after.cpu - before.cpu];
    return {
      cpuPercent: (100 * cpu) / ms,
      cpuPerChangeUs: (1000 * cpu) / (after.changes - before.changes),
      p95Ms: percentile(window.delays, 0.95),
      kbPerClientS: (after.bytes - before.bytes) / ms / clients.length,
      saturated: !isDelivered() || clients.some(({ isClosed }) => isClosed),
    };
  }
}
