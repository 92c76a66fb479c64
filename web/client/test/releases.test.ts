// What each release stored in the browser and promised over HTTP, as kept in releases/, still holds.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { apiCompare } from "api-smart-diff";
import { openDB } from "idb";
import { beforeEach, describe, expect, test } from "vitest";
import current from "../openapi.json" with { type: "json" };
import { newProfile } from "./support/browser.js";
import { objectsOf } from "./support/mirror.js";
import { add, Room } from "./support/room.js";

const RELEASES = fileURLToPath(new URL("../../../releases", import.meta.url));
const releases = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

beforeEach(newProfile);

function breaks(before: unknown, after: unknown): string[] {
  const { diffs } = apiCompare(before, after);
  return diffs
    .filter(({ type }) => type === "breaking")
    .map(({ action, path }) => `${action} ${path.join(" ")}`);
}

/** The stores' keys name the file by its address, and the user. */
async function namesIn(room: Room, url: string): Promise<Record<string, string>> {
  const { id } = await room.server.call<{ id: string }>("GET", "/me");
  return { FILE: `${url}/api/v1/files/${room.id}`, USER: id };
}

test.runIf(process.env.ARTEL_RECORD)("records a browser's storage with edits unsaved", async () => {
  const room = await Room.start();
  const link = await room.link();
  const tab = await room.open(link, { offline: true });
  add(tab, { name: "Saved" });
  await room.settle(tab);
  link.unplug();
  const inner = add(tab, { name: "Unsaved inside é😀", own: [1.5, null] }, add(tab, { name: "Unsaved" }));
  tab.disconnect();
  await tab.close();

  const db = await openDB("artel");
  const stores = [];
  for (const name of db.objectStoreNames) {
    const { keyPath } = db.transaction(name).store;
    stores.push({ name, keyPath, keys: await db.getAllKeys(name), values: await db.getAll(name) });
  }
  expect(stores.find(({ name }) => name === "outbox")?.keys).not.toEqual([]);
  const names = Object.entries(await namesIn(room, link.url));
  const text = JSON.stringify({ version: db.version, stores, objects: objectsOf(tab), inner }, (_, value) => {
    if (value instanceof Uint8Array) return { hex: Buffer.from(value).toString("hex") };
    return names.find(([, name]) => name === value)?.[0] ?? value;
  });
  writeFileSync(join(process.env.ARTEL_RECORD ?? "", "browser.json"), `${text}\n`);
});

describe.each(releases)("release %s", (release) => {
  const read = (name: string): string => readFileSync(join(RELEASES, release, name), "utf8");

  test("the HTTP API has no breaking change", () => {
    expect(breaks(JSON.parse(read("openapi.json")), current)).toEqual([]);
  });

  test("a browser's cached file opens offline, and its unsaved edits are sent", async () => {
    const room = await Room.start();
    const link = await room.link();
    const names = await namesIn(room, link.url);
    const { version, stores, objects, inner } = JSON.parse(read("browser.json"), (_, value) =>
      value?.hex === undefined ? (names[value] ?? value) : new Uint8Array(Buffer.from(value.hex, "hex")),
    );
    const db = await openDB("artel", version, {
      upgrade(db) {
        for (const { name, keyPath, keys, values } of stores) {
          const store = db.createObjectStore(name, { keyPath });
          for (const [index, key] of keys.entries()) store.put(values[index], keyPath ? undefined : key);
        }
      },
    });
    db.close();

    link.unplug();
    const tab = await room.open(link, { offline: true });
    expect(objectsOf(tab)).toEqual(objects);
    link.heal();
    await tab.saved();
    const isInner = ({ id }: { id: string }): boolean => id === inner;
    expect((await room.objects()).find(isInner)).toEqual(objects.find(isInner));
  });
});

type Document = typeof current;

test.each<[string, (document: Document) => unknown]>([
  ["a route that is gone", ({ paths }) => Reflect.deleteProperty(paths, "/api/v1/search")],
  ["a method that is gone", ({ paths }) => Reflect.deleteProperty(paths["/api/v1/files"], "post")],
  [
    "a field that is gone",
    ({ components }) => Reflect.deleteProperty(components.schemas.File.properties, "name"),
  ],
  [
    "another type",
    ({ components }) => Object.assign(components.schemas.File.properties.name, { type: "integer" }),
  ],
  [
    "a parameter that is now required",
    ({ paths }) => Object.assign(paths["/api/v1/files"].get.parameters[0] ?? {}, { required: true }),
  ],
])("%s counts as a break", (_, change) => {
  const changed = structuredClone(current);
  change(changed);
  expect(breaks(current, changed)).not.toEqual([]);
});
