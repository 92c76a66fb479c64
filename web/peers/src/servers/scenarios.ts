import { equal, ok } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome } from "../figures";
import { percentile, residentMiB } from "../usage";
import { checksum, cursors, design, flat, moves, times } from "../workload";
import { Load, observer, type Sent, WINDOW_MS } from "./load";
import type { Client, Site } from "./site";

/** 200 files of 500 nodes. Each has two clients who watch, and one who makes 20 changes a second. */
export async function many(site: Site): Promise<Outcome> {
  const pages = design(500);
  const list = moves(pages, 700);
  const edits = site.adapter.prepare(pages, list);
  const files = await site.seed(200, pages);
  await site.start();
  const [load, clients] = [new Load(), [] as Client[]];
  const editors = [];
  for (const file of files) {
    const sent: Sent = new Map();
    const author = await site.join(file, clients.length, () => undefined);
    clients.push(author);
    for (const _ of [1, 2]) clients.push(await site.join(file, clients.length, observer(sent)));
    editors.push(load.editor(author, list, edits, sent, 2));
  }
  // They start over a whole window, so that stores that are timed from a first change are spread over it.
  for (const [index, send] of editors.entries()) load.add(list, 5, (WINDOW_MS * index) / files.length, send);
  await sleep(WINDOW_MS);
  for (const [index, stream] of load.streams.entries())
    Object.assign(stream, { period: 50, next: performance.now() + (50 * index) / files.length });
  await sleep(3000);
  const { cpuPerChangeUs, cpuPercent, p95Ms, saturated } = await load.measure(site, clients);
  return { figures: { cpu_per_change: cpuPerChangeUs }, saturated, details: { cpuPercent, p95Ms } };
}

/** One file with 200 cursors at 10 a second, and three editors at 20. Ten clients time the changes. */
export async function review(site: Site): Promise<Outcome> {
  const [pages, people] = [design(500), 200];
  const lists = times(3, (author) => moves(pages, 500, author, 3));
  const edits = lists.map((list) => site.adapter.prepare(pages, list));
  const [file = ""] = await site.seed(1, pages);
  await site.start();
  const [load, clients, sent] = [new Load(), [] as Client[], new Map() as Sent];
  for (let number = 1; number <= people; number++)
    clients.push(await site.join(file, number, number % 20 === 0 ? observer(sent) : undefined));
  const paths = clients.map(({ protocol }, index) => cursors(index, 250).map(protocol.cursor));
  for (const [index, client] of clients.entries()) {
    load.add(paths[index] ?? [], 10, (100 * index) / people, (message) => client.send([message]));
    const list = lists[index];
    if (list) load.add(list, 20, (50 * index) / 3, load.editor(client, list, edits[index] ?? [], sent, 10));
  }
  await sleep(3000);
  const { cpuPercent, p95Ms, kbPerClientS, saturated } = await load.measure(site, clients);
  return { figures: { review_cpu: cpuPercent }, saturated, details: { p95Ms, kbPerClientS } };
}

/** 5,000 more sockets on 100 tiny files that are open already. */
export async function idle(site: Site): Promise<Outcome> {
  const files = await site.seed(100, design(5));
  await site.start();
  const clients: Client[] = [];
  const joinEach = async (): Promise<number> =>
    clients.push(...(await Promise.all(files.map((file, index) => site.join(file, clients.length + index)))));
  await joinEach();
  await sleep(1000);
  const beforeMiB = residentMiB(site.pid);
  while (clients.length < 5100) await joinEach();
  await sleep(20_000);
  const afterMiB = residentMiB(site.pid);
  return {
    figures: { idle_socket_memory: ((afterMiB - beforeMiB) * 1024) / 5000 },
    saturated: clients.some(({ isClosed }) => isClosed),
    details: { beforeMiB, afterMiB },
  };
}

/** 100,000 nodes on a server that has just started, until the client has read all of the first page. */
export async function cold(site: Site): Promise<Outcome> {
  const { adapter } = site;
  const pages = design(100_000);
  const expected = checksum(pages[0]?.map((node) => (adapter.hasTree ? node.props : flat(node))));
  const [file = ""] = await site.seed(1, pages.splice(0));
  const [ms, mib] = [[] as number[], [] as number[]];
  for (let run = 0; run < 3; run++) {
    gc?.();
    await site.start();
    const start = performance.now();
    const page = await (adapter.readFirstPage?.(site, file) ?? (await site.join(file, 0)).readFirstPage?.());
    ok(page);
    equal(checksum([...page]), expected);
    ms.push(performance.now() - start);
    mib.push(residentMiB(site.pid));
    await site.stop();
  }
  return { figures: { first_page_time: percentile(ms, 0.5), open_file_memory: percentile(mib, 0.5) } };
}
