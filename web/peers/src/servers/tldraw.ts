// A room and a SQLite file for each design, with records that are not validated. This is its quickest
// setting: with a write-ahead log and `synchronous = NORMAL`, a change is not synced to disk.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createRecordType, StoreSchema, type UnknownRecord } from "@tldraw/store";
import * as core from "@tldraw/sync-core";
import { NodeSqliteWrapper, SQLiteSyncStorage, TLSocketRoom } from "@tldraw/sync-core";
import { WebSocketServer } from "ws";
import { type Fields, flat, type Point, times } from "../workload";
import type { Adapter } from "./adapter";
import { ownServer } from "./own-server";

interface Incoming {
  type: string;
  diff?: Record<string, ["put", Fields]>;
  data?: { action?: string; diff?: Record<string, ["patch", { x: ["put", number] }]> }[];
}

/** It is exported, but not declared. */
const { getTlsyncProtocolVersion } = core as unknown as { getTlsyncProtocolVersion(): number };

const validator = { validate: (record: unknown): UnknownRecord => record as UnknownRecord };
const schema = StoreSchema.create<UnknownRecord>({
  node: createRecordType("node", { scope: "document", validator }),
  cursor: createRecordType("cursor", { scope: "presence", validator }),
});

function pathOf(folder: string, file: string): string {
  return join(folder, `${file}.sqlite`);
}

function patch({ x, y }: Point): unknown {
  return ["patch", { x: ["put", x], y: ["put", y] }];
}

function firstPage(diff: NonNullable<Incoming["diff"]>): Fields[] {
  const records = Object.values(diff).map(([, record]) => record);
  const children = Map.groupBy(records, ({ parent }) => `node:${parent}`);
  const page = children.get("node:")?.filter(({ id }) => `${id}`.endsWith(":1")) ?? [];
  for (const { id } of page) page.push(...(children.get(`${id}`) ?? []));
  return page.map(({ id, typeName, ...props }) => props);
}

export function serve(folder: string, port: number): void {
  const rooms = new Map<string, TLSocketRoom<UnknownRecord>>();
  const openRoom = (file: string): TLSocketRoom<UnknownRecord> => {
    const db = new DatabaseSync(pathOf(folder, file));
    db.exec("PRAGMA synchronous = NORMAL");
    return new TLSocketRoom({ schema, storage: new SQLiteSyncStorage({ sql: new NodeSqliteWrapper(db) }) });
  };
  let sessions = 0;
  new WebSocketServer({ host: "127.0.0.1", port }).on("connection", (socket, { url = "" }) => {
    const file = url.replace(/\W/g, "");
    const room = rooms.get(file) ?? openRoom(file);
    rooms.set(file, room);
    room.handleSocketConnect({ sessionId: `${++sessions}`, socket });
  });
}

export const adapter: Adapter<object> = {
  async seed({ folder }, count, pages) {
    const db = new DatabaseSync(pathOf(folder, "seed"));
    const documents = pages.flat().map((node) => ({
      state: { id: `node:${node.id}`, typeName: "node", ...flat(node) } as UnknownRecord,
      lastChangedClock: 1,
    }));
    const [sql, snapshot] = [
      new NodeSqliteWrapper(db),
      { documentClock: 1, documents, schema: schema.serialize() },
    ];
    sql.transaction(() => new SQLiteSyncStorage({ sql, snapshot }));
    db.exec("PRAGMA journal_mode = WAL");
    db.close();
    const files = times(count, (index) => `file${index}`);
    for (const file of files) copyFileSync(pathOf(folder, "seed"), pathOf(folder, file));
    return files;
  },
  command: ownServer("tldraw"),
  prepare: (_, moves) => moves.map((move) => ({ [`node:${move.id}`]: patch(move) })),
  protocol: async (_, file, client) => ({
    path: `/${file}`,
    hello: [
      JSON.stringify({
        type: "connect",
        connectRequestId: `${client}`,
        lastServerClock: -1,
        protocolVersion: getTlsyncProtocolVersion(),
        schema: schema.serialize(),
      }),
    ],
    heartbeat: { message: '{"type":"ping"}', everyMs: 5000 },
    edit: (diff, clientClock) => [JSON.stringify({ type: "push", clientClock, diff })],
    cursor: (point, clientClock) => {
      const presence = clientClock > 0 ? patch(point) : ["put", { name: `User ${client}`, ...point }];
      return JSON.stringify({ type: "push", clientClock, presence });
    },
    receive(bytes, listener) {
      const { type, diff = {}, data = [] }: Incoming = JSON.parse(`${bytes}`);
      if (type === "connect") listener.opened(() => firstPage(diff));
      for (const { action, diff = {} } of data) {
        if (action === "commit") listener.acknowledged();
        for (const id in diff) if (id.startsWith("node:")) listener.moved(diff[id]?.[1].x[1] ?? 0);
      }
    },
  }),
};
