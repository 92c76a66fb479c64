// How fast the editor opens large files over a slow link, and how much work a frame takes in them.
import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { chromium, type Page } from "playwright-core";
import { LAUNCH, VIEWPORT } from "../harness/browser";
import { REPOSITORY } from "../harness/paths";
import { Server } from "../harness/server";
import { timeInteraction } from "./frames";
import { timeOpening } from "./opening";
import { SlowLink } from "./slow-link";

const { values: options } = parseArgs({
  options: {
    /** Keeps the generated files for the next run. */
    data: { type: "string" },
    /** Runs only the rows whose name matches. */
    only: { type: "string", default: "" },
  },
});
const SHOTS = join(REPOSITORY, "target/bench-screenshots");
const OPENINGS = [
  { name: "5 MB file", flags: "--size 5MB", goal: 1500 },
  { name: "30 MB, 3 pages", flags: "--size 30MB --pages 3", goal: 3000 },
  { name: "300 MB, 30 pages", flags: "--size 300MB --pages 30", goal: 3000 },
  { name: "300 MB design system", flags: "--size 300MB --shape design-system", goal: 3000 },
  { name: "300 MB, one page", flags: "--size 300MB --shape one-page", goal: 3000, partly: true },
] as const;

const wanted = new RegExp(options.only);
const rows: Record<string, { ms: number; goal: number; met: boolean }> = {};
const server = await Server.create([], options.data);

function report(what: string, ms: number, goal: number): void {
  rows[what] = { ms: Number(ms.toFixed(ms < 100 ? 1 : 0)), goal, met: ms < goal };
}

async function generated({ name, flags }: (typeof OPENINGS)[number]): Promise<string> {
  const { items } = await server.api<{ items: { id: string; name: string }[] }>("GET", "/files");
  const kept = items.find((file) => file.name === name);
  if (kept) return kept.id;
  const command = ["generate", "--json", "--server", server.url, "--name", name, ...flags.split(" ")];
  const env = { ARTEL_KEY: server.key };
  return JSON.parse((await promisify(execFile)(process.env.ARTEL_BIN ?? "", command, { env })).stdout).id;
}

/** A new account, a newly started server and a new browser, with the slow link between them. */
async function cold(
  file: string,
  use: (page: Page, url: string, key: string) => Promise<void>,
): Promise<void> {
  const email = `${crypto.randomUUID()}@example.com`;
  const { id } = await server.api<{ id: string }>("POST", "/users", { name: "Ada", email });
  const { key } = await server.api<{ key: string }>("POST", `/users/${id}/keys`, { name: "Benchmark" });
  await server.api("PUT", `/files/${file}/members/${id}`, { role: "edit" });
  await server.kill();
  await server.start();
  const link = await SlowLink.to(server.port);
  const browser = await chromium.launch(LAUNCH);
  try {
    const page = await browser.newPage({
      viewport: VIEWPORT,
      extraHTTPHeaders: { authorization: `Bearer ${key}` },
    });
    page.setDefaultTimeout(60_000);
    await use(page, `${link.url}/files/${file}`, key);
  } finally {
    await browser.close();
    link.close();
  }
}

try {
  await mkdir(SHOTS, { recursive: true });
  const openings = OPENINGS.filter(({ name }) => wanted.test(name));
  const files: string[] = [];
  for (const opening of openings) files.push(await generated(opening));
  for (const [at, opening] of openings.entries()) {
    const file = files[at] ?? "";
    await cold(file, async (page, url, key) => {
      const shot = join(SHOTS, opening.name.replace(/\W+/g, "-"));
      report(
        `Open ${opening.name}`,
        await timeOpening(page, url, !("partly" in opening), shot),
        opening.goal,
      );
      if (opening === OPENINGS[1]) await timeInteraction(page, { server: server.url, key, file }, report);
    });
  }
  const [few, many] = [rows[`Open ${OPENINGS[1].name}`], rows[`Open ${OPENINGS[2].name}`]];
  if (few && many)
    report("30 pages against 3: difference, under 20%", Math.abs(many.ms - few.ms), Math.round(few.ms * 0.2));
} finally {
  console.table(rows);
  await (options.data ? server.kill() : server.close());
}
