// Files that are loaded a page at a time, against the real server.

import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { type ArtelFile, ROOT } from "../src/index.js";
import { Loader } from "../src/net/loader.js";
import { type ClientConfig, DEFAULT_CONFIG } from "../src/sync/config.js";
import { deferred } from "../src/time.js";
import { newProfile, storedCheckpoint } from "./support/browser.js";
import { objectsOf } from "./support/mirror.js";
import { add, pageOf, problemsOf, Room } from "./support/room.js";

beforeEach(newProfile);

const DATA = /\/data\//;

type Design = Record<"library" | "far" | "icon" | "button" | "label" | "note", string> & {
  room: Room;
  author: ArtelFile;
};

/** So that a small file is handled as a large one is. */
function configure(changes: Partial<ClientConfig>): void {
  const before = { ...DEFAULT_CONFIG };
  Object.assign(DEFAULT_CONFIG, changes);
  onTestFinished(() => void Object.assign(DEFAULT_CONFIG, before));
}

/** The first page has an instance of a button, which has one of an icon. */
async function design(): Promise<Design> {
  const room = await Room.start();
  const author = await room.open();
  const [library = "", far = "", ballast] = [1, 2, 3].map(() => add(author, { type: "page" }, ROOT));
  const icon = add(author, { type: "component" }, far);
  const button = add(author, { type: "component" }, library);
  const label = add(author, { type: "instance", component: icon }, button);
  add(author, { type: "instance", component: button });
  add(author, { type: "instance", component: "9:9" });
  const note = add(author, { x: 1 }, far);
  add(author, { text: "ballast" }, ballast);
  await author.saved();
  await room.checkpoint();
  configure({ wholeBytes: 0 });
  return { room, author, library, far, icon, button, label, note };
}

test("the first page comes with the components that it shows, which stay live, and others on demand", async () => {
  const { room, author, library, far, icon, button, label, note } = await design();
  const a = await room.open();
  expect(a.pages.map(({ id }) => a.isLoaded(id))).toEqual([true, false, false, false]);
  expect([a.children(button), a.get(icon)?.id, a.get(note)]).toEqual([[label], icon, undefined]);
  expect(() => a.edit((tx) => tx.delete(label))).toThrow(/not loaded/);

  author.edit((tx) => tx.set(note, { x: 2 }));
  author.edit((tx) => tx.set(label, { name: "Label" }));
  await expect.poll(() => a.get(label)?.props.name).toBe("Label");
  expect([...(await a.loadComponents())].sort()).toEqual([icon, button].sort());
  const [snapshot, progress] = [a.get(icon), [] as number[]];
  await a.loadPage(far, { onProgress: (fraction) => progress.push(fraction) });
  expect([a.get(note)?.props.x, a.get(icon) === snapshot, progress.at(-1)]).toEqual([2, true, 1]);
  expect([a.isLoaded(icon), a.isLoaded(library)]).toEqual([true, false]);

  const b = await room.open(undefined, { page: far });
  expect([b.isLoaded(pageOf(b)), b.isLoaded(far)]).toEqual([false, true]);
});

test("a small file is loaded whole", async () => {
  const { room, note } = await design();
  configure({ wholeBytes: 4 << 20 });
  expect((await room.open()).isLoaded(note)).toBe(true);
});

test("moving onto an absent page and deleting one do what they would on a whole file", async () => {
  const { room, author, library, far, note, icon, button } = await design();
  const a = await room.open();
  const card = add(a);
  a.edit((tx) => tx.move(card, { parent: far, index: 1 }));
  await a.edit((tx) => tx.delete(library)).saved;
  await expect.poll(() => author.get(library)).toBeUndefined();
  expect(author.children(far)).toEqual([icon, card, note]);
  await a.undo().saved;
  await expect.poll(() => author.children(library)).toEqual([button]);
});

test("offline, a page that was never loaded cannot be deleted", async () => {
  const { room, far } = await design();
  const a = await room.open();
  a.disconnect();
  expect(() => a.edit((tx) => tx.delete(far))).toThrow(/cannot be deleted offline/);
  expect(a.unsaved).toBe(0);
});

test("a page that fails to load is an error and a problem, and comes when it can", async () => {
  const { room, far, note } = await design();
  const link = await room.link();
  const a = await room.open(link);
  link.intercept = (request) => (DATA.test(request) ? 500 : undefined);
  await expect(a.loadPage(far)).rejects.toMatchObject({ code: "unavailable" });
  await expect.poll(() => problemsOf(a)).toEqual(["load"]);
  link.intercept = () => undefined;
  await expect.poll(() => [a.get(note)?.id, problemsOf(a)]).toEqual([note, []]);
});

test("a page that was cached still opens offline after the checkpoint has moved on without it", async () => {
  const { room, author, library, far, note, label } = await design();
  const link = await room.link();
  const first = await room.open(link, { offline: true });
  await first.loadPage(far);
  await first.close();
  author.edit((tx) => tx.set(note, { x: 2 }));
  await author.edit((tx) => tx.set(label, { name: "Label" })).saved;
  await room.checkpoint();

  const second = await room.open(link, { offline: true });
  await expect.poll(storedCheckpoint).toBe(author.seq);
  expect(second.isLoaded(far)).toBe(false);
  await second.close();
  link.unplug();
  const third = await room.open(link, { offline: true });
  await third.loadPage(far);
  expect([third.get(note)?.props.x, third.get(label)?.props.name]).toEqual([2, "Label"]);
  await third.loadPage(library);
  await expect(third.loadPage(third.pages[3]?.id ?? "")).rejects.toMatchObject({ code: "unreachable" });
});

test("a very large page can be read from its first chunks on", async () => {
  const room = await Room.start();
  const author = await room.open();
  configure({ previewBytes: 1 << 20 });
  const text = "a".repeat(1 << 20);
  for (let count = 0; count < 6; count++) add(author, { text });
  await author.saved();
  await author.close();
  await room.checkpoint();
  // Each object is a chunk, and the one that holds the pages comes before them. The last is held up.
  const { chunk } = Loader.prototype;
  const last = deferred<void>();
  const asked = new Set<string>();
  vi.spyOn(Loader.prototype, "chunk").mockImplementation(async function (this: Loader, hash) {
    if ([...asked.add(hash)][6] === hash) await last.promise;
    return chunk.call(this, hash);
  });
  const a = await room.open();
  expect([a.isLoaded(pageOf(a)), a.children(pageOf(a)).length >= 1]).toEqual([false, true]);
  last.resolve();
  await expect.poll(() => a.isLoaded(pageOf(a))).toBe(true);
  room.checkMirror(a);
  expect(a.children(pageOf(a))).toHaveLength(6);
});

test("a large page can be edited before its components have come, and they come all the same", async () => {
  const { room, library, far, label, icon } = await design();
  const a = await room.open(undefined, { page: far });
  configure({ previewBytes: 0 });
  await a.loadPage(pageOf(a), { components: false });
  expect([a.isLoaded(pageOf(a)), a.get(label)]).toEqual([true, undefined]);
  await a.loadPage(pageOf(a));
  expect([a.get(label)?.props.component, a.isLoaded(library)]).toEqual([icon, false]);
});

test("a version is the file as it was, for reading only", async () => {
  const room = await Room.start();
  const a = await room.open();
  add(a);
  const [before, seq] = [await room.settle(a), a.seq];
  const { id } = await room.server.call<{ id: string }>("POST", `/files/${room.id}/versions`, {
    name: "One",
  });
  add(a);
  await a.saved();
  const version = await room.open(undefined, { version: id });
  expect(objectsOf(version)).toEqual(before);
  expect(version).toMatchObject({ role: "view", status: "online", seq });
  expect(() => add(version)).toThrow(/cannot be edited/);
});
