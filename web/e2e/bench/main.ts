// How fast the editor opens large files over a slow link, and how much work a frame takes in them.
import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";
import { chromium, type Page } from "playwright-core";
import { LAUNCH, VIEWPORT } from "../harness/browser";
import { REPOSITORY } from "../harness/paths";
import { Server } from "../harness/server";
import type { Measure, Timing } from "./figure";
import { FRAME_ROWS, timeInteraction } from "./frames";
import { timeOpening } from "./opening";
import { profiled } from "./profile";
import { SlowLink } from "./slow-link";

const { values: options } = parseArgs({
  options: {
    /** Keeps the generated files for the next run. */
    data: { type: "string" },
    /** Runs only the rows whose name matches. */
    only: { type: "string", default: "" },
    /** Opens each file so many times, and reports the median. */
    runs: { type: "string", default: "3" },
    /** Saves a profile for each row, which slows it. */
    profile: { type: "boolean", default: false },
  },
});
const OUTPUT = join(REPOSITORY, "target/editor-bench");
/** Chromium goes on starting for a while after it has opened a tab. */
const BROWSER_START_MS = 1500;

interface Generated {
  name: string;
  flags: string;
}

const OPENINGS = [
  { name: "5 MB", flags: "--size 5MB", goal: 1500 },
  { name: "30 MB, 3 pages", flags: "--size 30MB --pages 3", goal: 3000 },
  { name: "300 MB, 30 pages", flags: "--size 300MB --pages 30", goal: 3000 },
  { name: "300 MB, design system", flags: "--size 300MB --shape design-system", goal: 3000 },
  { name: "300 MB, one page", flags: "--size 300MB --shape one-page", goal: 3000, partly: true },
  { name: "5 MB", flags: "--size 5MB", goal: 1500, hasApp: true },
] as const;
const CROWDED: Generated = { name: "40,000 objects", flags: "--size 12MB --pages 1" };

const wanted = new RegExp(options.only);
const rows: Record<string, Timing & { goal: number; met: boolean }> = {};
const server = await Server.create([], options.data);
// An error in a timer passes by the `finally` below.
process.on("exit", () => void server.kill());

function report(name: string, { ms, cpu }: Timing, goal: number, judged: number = ms): void {
  const rounded = (value: number): number => Number(value.toFixed(value < 100 ? 1 : 0));
  rows[name] = { ms: rounded(ms), ...(cpu && { cpu: rounded(cpu) }), goal, met: judged < goal };
}

function outputOf(name: string): string {
  return join(OUTPUT, name.replace(/\W+/g, "-"));
}

function observed(page: Page, name: string, time: () => Promise<Timing>): Promise<Timing> {
  return profiled(page, options.profile ? outputOf(name) : undefined, time);
}

async function generated({ name, flags }: Generated): Promise<string> {
  const { items } = await server.api<{ items: { id: string; name: string }[] }>("GET", "/files");
  const kept = items.find((file) => file.name === name);
  if (kept) return kept.id;
  const command = ["generate", "--json", "--server", server.url, "--name", name, ...flags.split(" ")];
  const env = { ARTEL_KEY: server.key };
  return JSON.parse((await promisify(execFile)(process.env.ARTEL_BIN ?? "", command, { env })).stdout).id;
}

/** A file that has just been made is indexed for search, which takes one of the cores. */
async function untilServerRests(): Promise<void> {
  for (let [tries, before] = [0, -1]; tries < 100; tries++) {
    const reply = await fetch(`${server.url}/metrics`, {
      headers: { authorization: `Bearer ${server.key}` },
    });
    const seconds = Number(/cpu_seconds_total ([\d.]+)/.exec(await reply.text())?.[1]);
    if (seconds - before < 0.1) return;
    before = seconds;
    await sleep(3000);
  }
  throw new Error("The server does not come to rest");
}

/** A new account, a newly started server and a new browser, with the slow link between them. */
async function cold<T>(
  file: string,
  hasApp: boolean,
  use: (page: Page, url: string, key: string) => Promise<T>,
): Promise<T> {
  const email = `${crypto.randomUUID()}@example.com`;
  const { id } = await server.api<{ id: string }>("POST", "/users", { name: "Ada", email });
  const { key } = await server.api<{ key: string }>("POST", `/users/${id}/keys`, { name: "Benchmark" });
  await server.api("PUT", `/files/${file}/members/${id}`, { role: "edit" });
  const link = await SlowLink.to(server);
  const browser = await chromium.launch(LAUNCH);
  try {
    const extraHTTPHeaders = { authorization: `Bearer ${key}` };
    const context = await browser.newContext({ viewport: VIEWPORT, extraHTTPHeaders });
    context.setDefaultTimeout(60_000);
    if (hasApp) {
      const home = await context.newPage();
      await home.goto(link.url);
      await home.waitForFunction(() => navigator.serviceWorker.controller !== null);
      await home.close();
    }
    await untilServerRests();
    await server.kill();
    await server.start();
    const page = await context.newPage();
    await sleep(BROWSER_START_MS);
    return await use(page, `${link.url}/files/${file}`, key);
  } finally {
    await browser.close();
    link.close();
  }
}

async function measureOpening(opening: (typeof OPENINGS)[number]): Promise<void> {
  const hasApp = "hasApp" in opening;
  const name = `open: ${opening.name}${hasApp ? ", after the home page" : ""}`;
  if (!wanted.test(name)) return;
  const file = await generated(opening);
  const timings: Timing[] = [];
  for (let run = 0; run < Math.max(1, Number(options.runs) || 1); run++) {
    const open = (page: Page, url: string): Promise<Timing> =>
      observed(page, name, () => timeOpening(page, url, !("partly" in opening), outputOf(name)));
    timings.push(await cold(file, hasApp, open));
  }
  const median = timings.sort((a, b) => a.ms - b.ms)[timings.length >> 1];
  if (median) report(name, median, opening.goal);
}

async function measureFrames(): Promise<void> {
  if (!FRAME_ROWS.some((name) => wanted.test(name))) return;
  const file = await generated(CROWDED);
  await cold(file, false, async (page, url, key) => {
    await page.goto(url);
    await page.locator('.canvas[aria-busy="false"]').waitFor();
    const measure: Measure = async (name, goal, time) => {
      if (!wanted.test(name)) return;
      const timing = await observed(page, name, time);
      // The clock also counts the thread's waits for a core, which it shares with the server and the other editors.
      report(name, timing, goal, timing.cpu);
    };
    await timeInteraction(page, { server: server.url, key, file }, measure);
  });
}

try {
  await mkdir(OUTPUT, { recursive: true });
  await measureFrames();
  for (const opening of OPENINGS) await measureOpening(opening);
  const [few, many] = [rows[`open: ${OPENINGS[1].name}`], rows[`open: ${OPENINGS[2].name}`]];
  if (few && many)
    report(
      "30 pages against 3: under 20% apart",
      { ms: Math.abs(many.ms - few.ms) },
      Math.round(few.ms * 0.2),
    );
} finally {
  console.table(rows);
  await (options.data ? server.kill() : server.close());
}
