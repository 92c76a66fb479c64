import { join } from "node:path";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import * as decoding from "lib0/decoding";
import { build } from "../libraries/yjs";
import { times } from "../workload";
import type { Adapter } from "./adapter";
import { ownServer } from "./own-server";
import * as wire from "./y-wire";

const [AUTH, SYNC_STATUS] = [2, 8];

/** What its SQLite extension keeps, on Node's own SQLite. */
function openStore(folder: string): { db: DatabaseSync; get: StatementSync; put: StatementSync } {
  const db = new DatabaseSync(join(folder, "documents.sqlite"));
  db.exec("CREATE TABLE IF NOT EXISTS documents (name TEXT NOT NULL UNIQUE, data BLOB NOT NULL)");
  const put = "INSERT INTO documents VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET data = excluded.data";
  return { db, get: db.prepare("SELECT data FROM documents WHERE name = ?"), put: db.prepare(put) };
}

/** With a `flushDelay`, it gathers its broadcasts for so many milliseconds. */
export async function serve(folder: string, port: number, flushDelay?: number): Promise<void> {
  const { get, put } = openStore(folder);
  const { Server } = await import("@hocuspocus/server");
  const { Database } = await import("@hocuspocus/extension-database");
  const store = new Database({
    fetch: async ({ documentName }) => (get.get(documentName)?.data as Uint8Array | undefined) ?? null,
    store: async ({ documentName, state }) => void put.run(documentName, state),
  });
  const settings = { address: "127.0.0.1", port, quiet: true, extensions: [store] };
  await new Server({ ...settings, ...(flushDelay && { flushDelay }) }).listen();
}

export const adapter: Adapter<Uint8Array> = {
  async seed({ folder }, count, pages) {
    const [{ db, put }, snapshot] = [openStore(folder), build(pages)];
    const files = times(count, (index) => `file${index}`);
    for (const file of files) put.run(file, snapshot);
    db.close();
    return files;
  },
  command: ownServer("hocuspocus"),
  prepare: wire.prepare,
  protocol: async (_, file, client) => ({
    path: "/",
    hello: [wire.encode(file, AUTH, 0, "", "4.8.0"), wire.encode(file, ...wire.ASK_FOR_ALL)],
    edit: (update) => [wire.encode(file, ...wire.update(update))],
    cursor: (point, index) => wire.encode(file, ...wire.cursor(client, point, index)),
    receive(data, listener) {
      const decoder = decoding.createDecoder(data);
      decoding.readVarString(decoder);
      const type = decoding.readVarUint(decoder);
      if (type === wire.SYNC) wire.receiveSync(decoder, listener);
      if (type === SYNC_STATUS && decoding.readVarUint(decoder) === 1) listener.acknowledged();
    },
  }),
};

export const gathering: Adapter<Uint8Array> = { ...adapter, command: ownServer("hocuspocus, 50 ms") };
