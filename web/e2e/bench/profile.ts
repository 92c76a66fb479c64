import { writeFile } from "node:fs/promises";
import type { Page } from "playwright-core";

/** Runs `work`. With a path, also saves a profile of the page's scripts there, which DevTools can open. */
export async function profiled<T>(page: Page, path: string | undefined, work: () => Promise<T>): Promise<T> {
  if (!path) return work();
  const session = await page.context().newCDPSession(page);
  await session.send("Profiler.enable");
  await session.send("Profiler.start");
  const result = await work();
  const { profile } = await session.send("Profiler.stop");
  await writeFile(`${path}.cpuprofile`, JSON.stringify(profile));
  return result;
}
