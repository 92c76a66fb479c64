import type { ArtelFile } from "@artel/client";

const SLICE_MS = 4;
/** A tab that is always busy still gets on, after so many pauses. */
const [PAUSE_MS, MOST_PAUSES] = [250, 8];
/** A shorter idle moment lies between two frames, which it would slow. */
const QUIET_MS = 20;
const BETWEEN_CLOCK_READS = 64;

const sleep = (ms: number): Promise<unknown> => new Promise((wake) => setTimeout(wake, ms));

async function idle(): Promise<unknown> {
  if (!("requestIdleCallback" in globalThis)) return sleep(SLICE_MS);
  for (let pauses = 0; pauses < MOST_PAUSES; pauses++) {
    const moment = await new Promise<IdleDeadline>((wake) =>
      requestIdleCallback(wake, { timeout: PAUSE_MS }),
    );
    if (moment.timeRemaining() > QUIET_MS) return;
    await sleep(PAUSE_MS);
  }
}

/** Visits these objects and all below them in idle moments, since reading every object of a large file takes many frames. */
export async function survey(
  file: ArtelFile,
  tops: readonly string[],
  visit: (id: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  const waiting = [...tops];
  const seen = new Set<string>();
  while (waiting.length > 0) {
    await idle();
    if (signal?.aborted || file.status === "closed") return;
    const end = performance.now() + SLICE_MS;
    for (let count = 1; count % BETWEEN_CLOCK_READS !== 0 || performance.now() < end; count++) {
      const id = waiting.pop();
      if (id === undefined) return;
      if (seen.has(id)) continue;
      seen.add(id);
      visit(id);
      for (const child of file.children(id)) waiting.push(child);
    }
  }
}
