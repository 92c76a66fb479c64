// Connections that fail and servers that die, against the real server.

import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { ArtelFile, Refusal, Status } from "../src/index.js";
import { objectsOf } from "./support/mirror.js";
import { Random } from "./support/random.js";
import { add, pageOf, problemsOf, Room, watch } from "./support/room.js";

const OPEN = /\/open$/;
const SOCKET = /\/socket/;
const DATA = /\/data\//;

function statusesOf(file: ArtelFile): Status[] {
  const seen: Status[] = [];
  file.on("status", (status) => status === seen.at(-1) || seen.push(status));
  return seen;
}

test("a link that drops packets shows as offline and unsaved, and converges once it heals", async () => {
  const room = await Room.start();
  const link = await room.link();
  const [a, b] = [await room.open(link), await room.open()];
  link.silence("up", "down");
  add(a);
  add(b);
  await expect.poll(() => a.status).toBe("offline");
  expect(a.unsaved).toBe(1);
  link.heal();
  await room.agree(a, b);
  expect(a.children(pageOf(a))).toHaveLength(2);
});

test("someone who reconnects is shown once, with their selection, also after the old socket ends", async () => {
  const room = await Room.start();
  const link = await room.link();
  const [a, b] = [await room.open(link), await room.open()];
  const shown = (): unknown => b.presence.others.map(({ state }) => state);
  a.presence.set({ selection: ["1:2"] });
  await expect.poll(shown).toEqual([{ selection: ["1:2"] }]);
  const counts = new Set<number>();
  b.on("presence", (others) => counts.add(others.length));
  const endOldSocket = link.cutNearSide();
  await expect.poll(() => [link.count(SOCKET), a.presence.others.length]).toEqual([2, 1]);
  endOldSocket();
  add(a);
  await room.settle(a, b);
  await expect.poll(shown).toEqual([{ selection: ["1:2"] }]);
  expect(counts).not.toContain(2);
  await a.close();
  await expect.poll(shown).toEqual([]);
});

test("failed token requests do not end the attempts to reconnect", async () => {
  const room = await Room.start();
  const link = await room.link();
  const a = await room.open(link);
  const statuses = statusesOf(a);
  const failures = [500, 429, 502];
  link.intercept = (request) => (OPEN.test(request) ? failures.pop() : undefined);
  link.cut();
  add(a);
  await room.settle(a);
  expect([failures, statuses.slice(-2)]).toEqual([[], ["offline", "online"]]);
});

test("a paste past the size limit is refused once, with no reconnect, and the next edit saves", async () => {
  const room = await Room.start("--max-file-bytes", "100KB");
  const link = await room.link();
  const a = await room.open(link);
  const events: (readonly Refusal[])[] = [];
  a.on("refused", (refused) => events.push(refused));
  const props = { type: "text", text: "a".repeat(1000) };
  const paste = (count: number): Promise<unknown> =>
    a.edit((tx) => Array.from({ length: count }, () => tx.create({ parent: pageOf(a), props }))).saved;
  await paste(80);
  await paste(400);
  expect(events.map((refused) => [refused.length, refused[0]?.reason])).toEqual([[400, "file-limit"]]);
  a.edit((tx) => a.children(pageOf(a)).slice(10).forEach(tx.delete));
  expect(await paste(20)).toEqual({ refused: [] });
  expect([a.children(pageOf(a)).length, link.count(SOCKET)]).toEqual([30, 1]);
  await room.agree(a);
});

test("a large edit travels as a blob both ways, through failed transfers, and takes effect whole", async () => {
  const room = await Room.start();
  const [up, down] = [await room.link(), await room.link()];
  const [a, b] = [await room.open(up), await room.open(down)];
  const counts = watch(b, () => b.children(pageOf(b)).length);
  up.intercept = (request) => (request.endsWith("/batches") ? 503 : undefined);
  down.intercept = (request) => (DATA.test(request) && down.requests.at(-2) !== request ? 503 : undefined);
  const props = { type: "text", text: "a".repeat(3000) };
  a.edit((tx) => Array.from({ length: 500 }, () => tx.create({ parent: pageOf(a), props })));
  await expect.poll(() => problemsOf(a)).toEqual(["server-storage"]);
  up.intercept = () => undefined;
  await room.agree(a, b);
  expect([counts, problemsOf(a)]).toEqual([[500], []]);
});

test("an edit past the limit for one batch is refused, and costs no other", async () => {
  const room = await Room.start("--max-batch-bytes", "1MB");
  const a = await room.open();
  const before = add(a);
  const huge = a.edit((tx) => tx.set(before, { text: "a".repeat(12 << 20) }));
  const after = add(a);
  expect((await huge.saved).refused).toMatchObject([{ id: before, reason: "batch-limit" }]);
  await room.agree(a);
  expect([a.get(before)?.props, a.children(pageOf(a))]).toEqual([{ type: "frame" }, [before, after]]);
});

describe.each(["saved", "early"])("with --broadcast %s", (mode) => {
  test("random edits, undos, cuts and kills lose nothing that was saved", async () => {
    const room = await Room.start("--broadcast", mode, "--checkpoint-secs", "1", "--journal-keep-secs", "0");
    const links = [await room.link(), await room.link(), await room.link()];
    const files = await Promise.all(links.map((link) => room.open(link)));
    const random = new Random(mode.length);
    for (let step = 1; step <= 300; step++) {
      const [file, roll] = [random.pick(files), random.below(40)];
      if (roll < 4) file.undo();
      else if (roll < 6) file.redo();
      else if (roll < 7) random.pick(links).cut();
      else if (roll < 9) await file.saved();
      else file.edit((tx) => random.act(file, tx));
      await new Promise(setImmediate);
      if (step % 100 === 0) await room.server.restart();
    }
    await room.agree(...files);
  });

  test("what was called saved is there after a kill, before anything is sent again", async () => {
    const room = await Room.start("--broadcast", mode);
    const a = await room.open();
    const ids = [add(a), add(a)];
    await a.saved();
    const unsaved = add(a);
    await Promise.resolve();
    a.disconnect();
    await room.server.restart();
    expect((await room.objects()).map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
    a.connect();
    await room.agree(a);
    expect(a.children(pageOf(a))).toEqual([...ids, unsaved]);
  });
});

describe("coming back", () => {
  async function comeBack(...flags: string[]): Promise<number> {
    const room = await Room.start(...flags);
    const link = await room.link();
    const [a, b] = [await room.open(link), await room.open()];
    const [kept, changed] = [add(a), add(a)];
    await room.settle(a, b);
    a.disconnect();
    const [snapshot, downloads] = [a.get(kept), link.count(DATA)];
    const ours = add(a);
    await b.edit((tx) => tx.set(changed, { name: "Theirs" })).saved;
    await b.close();
    await room.checkpoint();
    await expect.poll(async () => flags.length === 0 || (await room.isTrimmed())).toBe(true);
    const events: unknown[] = [];
    a.on("change", (change) => events.push(change));
    a.connect();
    await room.settle(a);
    expect(events).toEqual([{ created: [], changed: [changed], moved: [], deleted: [], local: false }]);
    expect([a.get(kept) === snapshot, a.children(pageOf(a))]).toEqual([true, [kept, changed, ours]]);
    return link.count(DATA) - downloads;
  }

  test("takes only the missed effects while the journal has them", async () => {
    expect(await comeBack()).toBe(0);
  });

  test("after the journal was trimmed takes the one index and chunk that changed, with the outbox on top", async () => {
    expect(await comeBack("--journal-keep-secs", "0")).toBe(2);
  });

  test("to a restored backup tells of the loss, and keeps the unsaved edits", async () => {
    const room = await Room.start();
    const { data } = room.server;
    const a = await room.open();
    const old = add(a);
    await a.saved();
    await room.server.stop("SIGTERM");
    cpSync(data, `${data}-backup`, { recursive: true });
    onTestFinished(() => rmSync(`${data}-backup`, { recursive: true }));
    await room.server.start();
    add(a);
    await a.saved();
    await room.server.stop();
    rmSync(data, { recursive: true });
    cpSync(`${data}-backup`, data, { recursive: true });
    const unsaved = add(a);
    await room.server.start();
    await room.settle(a);
    expect([problemsOf(a), a.children(pageOf(a))]).toEqual([["rewound"], [old, unsaved]]);
  });
});

test("a damaged or missing chunk is a clear error, and all is there once storage heals", async () => {
  const room = await Room.start();
  const a = await room.open();
  add(a);
  await a.close();
  await room.server.stop("SIGTERM");
  const paths = readdirSync(room.server.data, { recursive: true }).map((path) =>
    join(room.server.data, `${path}`),
  );
  const chunks = paths.filter((path) => /[0-9a-f]{64}$/.test(path) && statSync(path).isFile());
  const contents = chunks.map((path) => [path, readFileSync(path)] as const);
  for (const [path, bytes] of contents) writeFileSync(path, bytes.subarray(0, -3));
  await room.server.start();
  await expect(room.open()).rejects.toMatchObject({ name: "ArtelError", code: "unavailable" });

  for (const [path, bytes] of contents) writeFileSync(path, bytes);
  await room.server.restart();
  const link = await room.link();
  link.intercept = (request) => (DATA.test(request) ? 404 : undefined);
  await expect(room.open(link)).rejects.toMatchObject({ code: "damaged" });
  link.intercept = (request) => (DATA.test(request) ? 200 : undefined);
  await expect(room.open(link)).rejects.toMatchObject({ code: "damaged" });
  expect(objectsOf(await room.open())).toEqual(objectsOf(a));
});
