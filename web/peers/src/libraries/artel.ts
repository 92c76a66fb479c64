// The whole SDK, open on a real server and with a listener. Frames are handed to its socket's handler.
import { ok } from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import WebSocket from "ws";
import { writeId } from "../../../client/src/document/id";
import { writeProps } from "../../../client/src/document/wire";
import type { Effect } from "../../../client/src/gen/artel/document";
import { ServerMessage, type Welcome } from "../../../client/src/gen/artel/socket";
import { Entry, Manifest } from "../../../client/src/gen/artel/storage";
import type { ArtelFile } from "../../../client/src/index";
import { FORMAT_VERSION } from "../../../client/src/versions";
import { adapter, open, propsBelow } from "../servers/artel";
import { Site } from "../servers/site";
import type { Move, Page } from "../workload";
import type { Library } from "./library";

/** As wide as the sessions that the server draws. */
const AUTHOR = 0x9e37_79b9;

/** Opens the folder's one file, and overhears its socket until the welcome. */
async function connect(folder: string): Promise<{ file: ArtelFile; socket: WebSocket; welcome: Welcome }> {
  const site = new Site(adapter, folder);
  await site.start();
  const heard = Promise.withResolvers<{ socket: WebSocket; welcome: Welcome }>();
  const { emit } = WebSocket.prototype;
  WebSocket.prototype.emit = function (this: WebSocket, name: string, ...values: [Buffer]): boolean {
    const kind = name === "message" ? ServerMessage.decode(values[0]).kind : undefined;
    if (kind?.$case === "welcome") heard.resolve({ socket: this, welcome: kind.value });
    return emit.call(this, name, ...values);
  };
  const file = await open(site, readdirSync(join(folder, "blobs"))[0] ?? "");
  WebSocket.prototype.emit = emit;
  return { file, ...(await heard.promise) };
}

/** As the owner makes it: one effect for the two sets. */
function entryOf(pages: Page[], { page, id, x, y }: Move, index: number): Uint8Array {
  const partition = { page: writeId(pages[page]?.[0]?.id ?? ""), shared: false };
  const value = { place: undefined, props: writeProps(Object.entries({ x, y })) };
  const effects: Effect[] = [{ partition, id: writeId(id), kind: { $case: "update", value } }];
  const entry = {
    version: FORMAT_VERSION,
    lock: 0,
    seq: 0,
    session: AUTHOR,
    batch: index + 1,
    confirmed: index,
  };
  return Entry.encode({ ...entry, effects, refusals: [], blob: new Uint8Array() }).finish();
}

export const library: Library = {
  hasTree: true,

  async store(folder, pages, moves) {
    const [id = ""] = await new Site(adapter, folder).seed(1, pages);
    const blobs = join(folder, "blobs", id, "data");
    const { checkpoint } = (await connect(folder)).welcome;
    ok(checkpoint);
    const sizes = readdirSync(blobs).map((name) => statSync(join(blobs, name)).size);
    const bytes = sizes.reduce((a, b) => a + b, Manifest.encode(checkpoint).finish().length);
    return { bytes, updates: moves.map((move, index) => entryOf(pages, move, index)) };
  },

  async load(folder) {
    const { file, socket, welcome } = await connect(folder);
    for (const { id } of file.pages) await file.loadPage(id);
    let changes = 0;
    file.on("change", ({ changed }) => {
      changes += changed.length;
    });
    const { lock, head } = welcome;
    return {
      address: (updates) =>
        updates.map((update, index) => {
          const seq = (head?.seq ?? 0) + index + 1;
          const entries = [{ ...Entry.decode(update), lock, seq }];
          const value = { lock, entries, saved: seq, storageFailing: false, checkpoint: undefined };
          return Buffer.from(ServerMessage.encode({ kind: { $case: "frame", value } }).finish());
        }),
      apply(message) {
        const before = changes;
        socket.emit("message", message);
        ok(changes === before + 1);
      },
      read: (page) => propsBelow(file, file.pages[page]?.id ?? ""),
    };
  },
};
