// What depends on time, on a clock that the tests turn.

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { delayAfter } from "../src/net/backoff.js";
import { Watchdog } from "../src/net/watchdog.js";
import { Pacer } from "../src/pacer.js";
import type { View } from "../src/sync/view.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** How long after the start a link that never answers is taken for dead. */
function lifetime(prepare: (watchdog: Watchdog) => void, { timeouts = 0, busy = false } = {}): number {
  const start = Date.now();
  const dead = vi.fn();
  prepare(new Watchdog({ sendHeartbeat: () => undefined, isBusy: () => busy, dead }, timeouts));
  while (dead.mock.calls.length === 0) vi.advanceTimersByTime(50);
  return Date.now() - start;
}

test("a silent link is dead within seconds, even if only our messages are lost", () => {
  expect(lifetime(() => undefined)).toBe(5250);
  expect(lifetime((watchdog) => setInterval(() => watchdog.heard(), 100))).toBe(8250);
});

test("a hidden tab whose timers run once a minute is not taken for dead", () => {
  const onTime = setTimeout;
  const late = vi.spyOn(globalThis, "setTimeout").mockImplementation((action) => onTime(action, 60_000));
  const dead = vi.fn();
  const sendHeartbeat = vi.fn(() => void onTime(() => watchdog.answered(), 100));
  const watchdog = new Watchdog({ sendHeartbeat, isBusy: () => false, dead }, 0);
  vi.advanceTimersByTime(610_000);
  late.mockRestore();
  expect([sendHeartbeat.mock.calls.length, dead.mock.calls.length]).toEqual([10, 0]);
});

test("a slow link gets more time: for a large message, for a transfer, and after each timeout", () => {
  expect(lifetime((watchdog) => watchdog.sent(640_000))).toBe(15_250);
  expect(lifetime(() => undefined, { busy: true })).toBe(15_250);
  expect(lifetime(() => undefined, { timeouts: 2 })).toBe(9000);
  expect(lifetime(() => undefined, { timeouts: 100 })).toBe(38_250);
});

test("the back-off grows, is jittered and has a ceiling", () => {
  const samples = (failures: number): number[] => Array.from({ length: 100 }, () => delayAfter(failures));
  expect(Math.max(...samples(1))).toBeLessThanOrEqual(Math.min(...samples(2)));
  expect(new Set(samples(10)).size).toBeGreaterThan(50);
  expect(Math.max(...samples(10))).toBeLessThanOrEqual(3000);
  expect(Math.max(...samples(5000))).toBeLessThanOrEqual(10_000);
});

test("after a slow replay, changes gather for as long as it took, unless they cannot wait", () => {
  const takeChange = vi.fn(() => void vi.advanceTimersByTime(100));
  const view = { isStale: true, takeChange } as unknown as View;
  const resume = vi.fn();
  const pacer = new Pacer(resume);
  for (let message = 0; message < 5; message++) pacer.takeChange(view, false, true);
  vi.advanceTimersByTime(100);
  expect([takeChange.mock.calls.length, resume.mock.calls.length]).toEqual([1, 1]);
  pacer.takeChange(view, false, true);
  pacer.takeChange(view, true, false);
  expect([takeChange.mock.calls.length, vi.getTimerCount()]).toEqual([3, 0]);
});
