// On its defaults: every client is authenticated, and a change is synced to disk before anyone hears of it.
import { setTimeout as sleep } from "node:timers/promises";
import { decodeValue } from "../../../client/src/document/msgpack";
import { writeOperation, writeProps } from "../../../client/src/document/wire";
import type { Operation } from "../../../client/src/gen/artel/document";
import { ClientMessage, ServerMessage } from "../../../client/src/gen/artel/socket";
import { type ArtelFile, openFile, ROOT } from "../../../client/src/index";
import { WIRE_VERSION } from "../../../client/src/versions";
import { cpuMs } from "../usage";
import type { Adapter } from "./adapter";
import type { Site } from "./site";

const KEY = "the-key-of-a-benchmark-on-loopback";

async function post<T>(site: Site, path: string, type: string, body: string): Promise<T> {
  const headers = { authorization: `Bearer ${KEY}`, "content-type": type };
  const response = await fetch(`http://${site.address}/api/v1/${path}`, { method: "POST", headers, body });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return (await response.json()) as T;
}

function encode(kind: ClientMessage["kind"]): Uint8Array {
  return ClientMessage.encode({ kind }).finish();
}

export function open(site: Site, file: string): Promise<ArtelFile> {
  return openFile({ server: `http://${site.address}`, file, key: KEY });
}

export function propsBelow(file: ArtelFile, top: string): object[] {
  const ids = [top];
  for (const id of ids) ids.push(...file.children(id));
  return ids.map((id) => file.get(id)?.props ?? {});
}

export const adapter: Adapter<Operation[]> = {
  hasTree: true,

  async seed(site, count, pages) {
    const objects = pages.flat().map(({ id, parent, pos, props }) => ({
      id,
      parent: parent || ROOT,
      position: pos,
      props: parent ? props : { ...props, type: "page" },
    }));
    const [body, files] = [JSON.stringify({ objects }), [] as string[]];
    await site.start();
    while (files.length < count)
      files.push((await post<{ id: string }>(site, "imports", "application/octet-stream", body)).id);
    // An import is followed by its thumbnail and its search index.
    for (let before = Number.NEGATIVE_INFINITY; cpuMs(site.pid) - before > 30; await sleep(2500))
      before = cpuMs(site.pid);
    await site.stop("SIGTERM");
    return files;
  },

  command: ({ folder, address }) => ({
    program: process.env.ARTEL_BIN ?? "artel",
    flags: ["serve", "--data", folder, "--listen", address],
    env: { ARTEL_ADMIN_KEY: KEY, ARTEL_LOG: "warn" },
  }),

  prepare: (_, moves) =>
    moves.map((move) =>
      (["x", "y"] as const).map((key) =>
        writeOperation({
          kind: "set",
          id: move.id,
          key,
          value: move[key],
          parent: move.parent,
          expect: undefined,
        }),
      ),
    ),

  async protocol(site, file) {
    type Ticket = { token: string; session: number; socket: string };
    const { token, session, socket } = await post<Ticket>(
      site,
      `files/${file}/open`,
      "application/json",
      "{}",
    );
    const hello = { version: WIRE_VERSION, token, mark: undefined, oldestUnsaved: 1 };
    return {
      path: socket,
      hello: [encode({ $case: "hello", value: hello })],
      heartbeat: { message: encode({ $case: "heartbeat", value: {} }), everyMs: 2000 },
      edit: (list, index) => {
        const body = { $case: "operations", value: { list } } as const;
        return [encode({ $case: "submit", value: { batch: index + 1, confirmed: index, body } })];
      },
      cursor: ({ x, y }) =>
        encode({ $case: "presence", value: { props: writeProps([["cursor", { x, y }]]) } }),
      receive(data, listener) {
        const { kind } = ServerMessage.decode(data);
        if (kind?.$case === "welcome") listener.opened();
        for (const entry of kind?.$case === "frame" ? kind.value.entries : []) {
          const effect = entry.effects[0]?.kind;
          const x = effect?.$case === "update" && effect.value.props[0];
          if (entry.session === session) listener.acknowledged();
          else if (x) listener.moved(Number(decodeValue(x.value)));
        }
      },
    };
  },

  async readFirstPage(site, id) {
    const file = await open(site, id);
    const page = propsBelow(file, file.pages[0]?.id ?? "");
    // The server's memory is read first.
    setImmediate(() => file.close());
    return page;
  },
};
