// Each stage has a process of its own, so that the second starts with an empty heap.
import { equal } from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Outcome } from "../figures";
import { checksum, design, flat, moves, times } from "../workload";
import type { Library } from "./library";

const MOST_UPDATES = 20_000;
/** A slow library makes fewer. */
const MAKING_MS = 5000;

interface Prepared {
  updates: Uint8Array[];
  pageCount: number;
  before: number;
  after: number;
}

export async function store(library: Library, folder: string): Promise<Outcome> {
  const pages = design(100_000);
  const [list, nodes] = [moves(pages, MOST_UPDATES), new Map(pages.flat().map((node) => [node.id, node]))];
  const sum = (): number => checksum(pages.flat().map((node) => (library.hasTree ? node.props : flat(node))));
  const [before, stored, updates] = [sum(), await library.store(folder, pages, list), [] as Uint8Array[]];
  let deadline: number | undefined;
  for (const update of stored.updates) {
    deadline ??= performance.now() + MAKING_MS;
    updates.push(Uint8Array.from(update));
    if (performance.now() > deadline) break;
  }
  for (const { id, x, y } of list.slice(0, updates.length))
    Object.assign(nodes.get(id)?.props ?? {}, { x, y });
  const prepared: Prepared = { updates, pageCount: pages.length, before, after: sum() };
  writeFileSync(join(folder, "updates"), serialize(prepared));
  return { figures: { stored_bytes: stored.bytes } };
}

/** Reads the whole file, and then takes the updates one at a time. */
export async function apply(library: Library, folder: string): Promise<Outcome> {
  const { updates, pageCount, before, after }: Prepared = deserialize(readFileSync(join(folder, "updates")));
  const replica = await library.load(folder);
  const sum = (): number =>
    times(pageCount, (page) => checksum([...replica.read(page)])).reduce((a, b) => a + b);
  equal(sum(), before);
  const [first, ...rest] = replica.address?.(updates) ?? updates;
  gc?.();
  // Some libraries put off work until the first.
  if (first) replica.apply(first);
  const start = performance.now();
  for (const update of rest) replica.apply(update);
  const us = ((performance.now() - start) * 1000) / rest.length;
  equal(sum(), after);
  return { figures: { sdk_apply_time: us }, details: { updates: rest.length } };
}
