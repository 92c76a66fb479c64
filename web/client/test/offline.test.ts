// Tabs that share a browser's storage, against the real server.

import { beforeEach, describe, expect, test, vi } from "vitest";
import type { ArtelError, ArtelFile } from "../src/index.js";
import { Outboxes } from "../src/offline/outboxes.js";
import { crashTabs, fillStorage, newProfile, storedCount, trackDatabases } from "./support/browser.js";
import { objectsOf } from "./support/mirror.js";
import type { Link } from "./support/proxy.js";
import { Random } from "./support/random.js";
import { add, pageOf, problemsOf, Room } from "./support/room.js";

beforeEach(newProfile);

async function start(
  ...flags: string[]
): Promise<{ room: Room; link: Link; tab(key?: string): Promise<ArtelFile> }> {
  const room = await Room.start(...flags);
  const link = await room.link();
  return { room, link, tab: (key) => room.open(link, { offline: true, ...(key && { key }) }) };
}

async function closeAtOnce(...tabs: ArtelFile[]): Promise<void> {
  for (const tab of tabs) {
    tab.disconnect();
    await tab.close();
  }
}

test("a file reopens with no network, with everyone's saved edits and the unsaved ones, and syncs later", async () => {
  const { room, link, tab } = await start();
  const [first, colleague] = [await tab(), await room.open()];
  add(first);
  add(colleague, { text: "a".repeat(300_000) });
  await room.settle(first, colleague);
  link.unplug();
  const frame = add(first);
  await closeAtOnce(first);

  const second = await tab();
  expect([second.status, second.unsaved, second.name]).toEqual(["offline", 1, "Test"]);
  expect(objectsOf(second)).toEqual(objectsOf(first));
  const inner = add(second, {}, frame);
  await closeAtOnce(second);

  const third = await tab();
  third.edit((tx) => tx.set(inner, { name: "Inner" }));
  link.heal();
  await room.settle(third, colleague);
  expect(colleague.get(inner)).toMatchObject({ parent: frame, props: { name: "Inner" } });
  await expect.poll(() => storedCount("outbox")).toBe(0);
});

test("a file that is cached downloads nothing again", async () => {
  const { link, tab } = await start();
  await (await tab()).close();
  const downloads = link.count(/\/data\//);
  await tab();
  expect(link.count(/\/data\//)).toBe(downloads);
});

test("the edits of two tabs that closed offline arrive once each", async () => {
  const { room, link, tab } = await start();
  const tabs = [await tab(), await tab()];
  link.unplug();
  const ids = tabs.flatMap((file) => [add(file), add(file)]);
  await closeAtOnce(...tabs);
  link.heal();
  const later = await Promise.all([tab(), tab()]);
  await Promise.all(later.map((file) => file.saved()));
  await room.agree(...later);
  expect(
    (await room.objects())
      .slice(1)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(ids.sort());
});

test("a live tab sends the edits of a tab that closes later, and not before", async () => {
  const { room, tab } = await start();
  const leaving = await tab();
  leaving.disconnect();
  const id = add(leaving);
  await expect.poll(() => storedCount("outbox")).toBe(1);
  const staying = await tab();
  expect([staying.get(id), staying.unsaved]).toEqual([undefined, 0]);
  await leaving.close();
  await expect.poll(() => staying.get(id)).toBeDefined();
  await room.agree(staying);
});

test("edits that could not be read at the first try are sent at a later one", async () => {
  const { room, tab } = await start();
  const leaving = await tab();
  leaving.disconnect();
  const id = add(leaving);
  await leaving.close();
  const claim = Outboxes.prototype.claimLeftovers;
  vi.spyOn(Outboxes.prototype, "claimLeftovers").mockImplementationOnce(async function (waitMs) {
    await claim.call(this, waitMs);
    throw new Error("the disk hiccups");
  });
  const later = await tab();
  await expect.poll(() => later.get(id)).toBeDefined();
  await room.agree(later);
});

test("a batch is stored before it is sent, so a crash neither loses nor repeats it", async () => {
  const { room, link, tab } = await start();
  const databases = trackDatabases();
  const [crashing, colleague] = [await tab(), await room.open()];
  link.silence("down");
  const id = add(crashing);
  await expect.poll(() => colleague.get(id)).toBeDefined();
  crashTabs(databases);
  crashing.disconnect();
  expect(await storedCount("outbox")).toBe(1);
  await colleague.edit((tx) => tx.delete(id)).saved;
  link.cut();
  link.heal();
  const next = await tab();
  await room.settle(next, colleague);
  expect(next.get(id)).toBeUndefined();
});

test("24,000 offline edits survive a reload and a trimmed journal, and merge with a colleague's", async () => {
  const { room, link, tab } = await start("--journal-keep-secs", "0");
  const [first, colleague] = [await tab(), await room.open()];
  const ids = [add(first)];
  await room.settle(first, colleague);
  link.unplug();
  const random = new Random(3);
  for (let step = 0; step < 24_000; step++) {
    const id = random.pick(ids);
    if (step % 6 === 0) ids.push(add(first, { x: step }));
    else if (step % 6 === 1) first.edit((tx) => tx.move(id, { parent: pageOf(first), index: 0 }));
    else first.edit((tx) => tx.set(id, { x: step, y: step }));
  }
  await closeAtOnce(first);
  const theirs = add(colleague);
  await colleague.saved();
  await room.checkpoint();
  await expect.poll(() => room.isTrimmed()).toBe(true);

  const second = await tab();
  expect(second.unsaved).toBe(24_000);
  link.heal();
  const objects = await room.settle(second, colleague);
  const content = (list: typeof objects): unknown => list.map(({ id, props }) => ({ id, props }));
  expect(content(objects.filter(({ id }) => id !== theirs))).toEqual(content(objectsOf(first)));
});

describe("another user in the same browser", () => {
  test("neither sees nor sends the unsaved edits", async () => {
    const { room, tab } = await start();
    const bea = await room.addUser("bea", "edit");
    const first = await tab(bea.key);
    first.disconnect();
    const id = add(first);
    await first.close();
    const other = await tab();
    await room.settle(other);
    expect(other.get(id)).toBeUndefined();
    await room.settle(await tab(bea.key), other);
    expect(other.get(id)).toBeDefined();
  });

  test("who signs in while a tab is offline does not claim its session", async () => {
    const { room, link, tab } = await start();
    const bea = await room.addUser("bea", "edit");
    await (await tab(bea.key)).close();
    link.unplug();
    const stale = await tab();
    const id = add(stale);
    link.heal();
    await expect.poll(() => [stale.status, problemsOf(stale)]).toEqual(["revoked", ["stranded"]]);
    await stale.close();
    expect(await room.objects()).toHaveLength(1);
    expect((await room.settle(await tab(bea.key))).at(-1)?.id).toBe(id);
  });
});

test("with access gone, opening drops the cached file and hands over the unsaved edits", async () => {
  const { room, tab } = await start();
  const bea = await room.addUser("bea", "edit");
  const first = await tab(bea.key);
  first.disconnect();
  add(first);
  await first.close();
  await room.setRole(bea.id, undefined);
  const error = (await tab(bea.key).catch((thrown: unknown) => thrown)) as ArtelError;
  expect(await error.unsaved?.text()).toBe(await first.exportUnsaved().text());
  expect(await Promise.all(["files", "chunks", "outbox"].map(storedCount))).toEqual([0, 0, 1]);
});

describe("the user is told, and editing goes on,", () => {
  test("when storage is full, until it has room again", async () => {
    const { room, tab } = await start();
    const file = await tab();
    const makeRoom = fillStorage("outbox");
    add(file);
    await room.settle(file);
    file.disconnect();
    add(file);
    await expect.poll(() => file.problems[0]?.message).toMatch(/will not survive.*full/);
    makeRoom();
    await expect.poll(() => storedCount("outbox")).toBe(1);
    await expect.poll(() => file.problems[0]?.message ?? "").not.toMatch(/will not survive/);
  });

  test("when there is room for the edits but not for the file", async () => {
    const { tab } = await start();
    fillStorage("chunks");
    const file = await tab();
    await expect.poll(() => file.problems[0]?.message).toMatch(/will not open without a network/);
    file.disconnect();
    add(file);
    await expect.poll(() => storedCount("outbox")).toBe(1);
  });

  test.each(["indexedDB", "navigator"])("when the page has no %s", async (name) => {
    const { room, tab } = await start();
    vi.stubGlobal(name, undefined);
    const file = await tab();
    add(file);
    await room.settle(file);
    expect(problemsOf(file)).toEqual(["browser-storage"]);
  });
});
