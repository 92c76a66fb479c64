import { sleep } from "../time.js";

const FIRST_DELAY_MS = 200;

/** A restart is noticed quickly, while a long outage is not made worse. */
const SHORT_OUTAGE = { failures: 40, delayMs: 3000 };
const LONGEST_DELAY_MS = 10_000;

/** Jittered, so that clients that lost a server together do not come back together. */
export function delayAfter(failures: number): number {
  const longest = failures > SHORT_OUTAGE.failures ? LONGEST_DELAY_MS : SHORT_OUTAGE.delayMs;
  return Math.min(longest, FIRST_DELAY_MS * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

export async function retry<T>(
  signal: AbortSignal | undefined,
  task: () => Promise<T>,
  again: (error: unknown, failures: number) => boolean,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await task();
    } catch (error) {
      if (signal?.aborted || !again(error, failures)) throw error;
    }
    await sleep(delayAfter(failures), signal);
  }
}
