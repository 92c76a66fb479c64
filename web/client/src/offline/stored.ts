// What this browser holds, across files: for a list that works offline, and for signing out.

import { invalid } from "../error.js";
import { type Caller, serverUrl } from "../net/request.js";
import { Cache } from "./cache.js";
import { Database } from "./database.js";

export interface StoredFile {
  readonly id: string;
  /** Present if the file is cached, and so opens with no network, as `user`. */
  readonly cached: { readonly name: string; readonly user: string; readonly usedAt: number } | undefined;
  /** The ids of the users who have unsaved edits to it here. */
  readonly unsavedBy: readonly string[];
}

/** The files that are cached or have unsaved edits, the last used first. */
export function storedFiles(options: Pick<Caller, "server"> = {}): Promise<StoredFile[]> {
  return withDatabase(options, async (database, prefix) => {
    const db = await database.get();
    const [records, outbox] = await Promise.all([db.getAll("files"), db.getAllKeys("outbox")]);
    records.sort((a, b) => b.usedAt - a.usedAt);
    const files = new Set([...records.map(({ file }) => file), ...outbox.map(([file]) => file)]);
    return [...files]
      .filter((file) => file.startsWith(prefix))
      .map((file) => {
        const record = records.find((each) => each.file === file);
        return {
          id: decodeURIComponent(file.slice(prefix.length)),
          cached: record && {
            name: record.profile.name,
            user: record.profile.user.id,
            usedAt: record.usedAt,
          },
          unsavedBy: [...new Set(outbox.filter((key) => key[0] === file).map(([, user]) => user))],
        };
      });
  });
}

/** Drops every cached file. Unsaved edits stay, and only their author's `openFile` takes them up. */
export function forgetFiles(options: Pick<Caller, "server"> = {}): Promise<void> {
  return withDatabase(options, async (database, prefix) => {
    const db = await database.get();
    // A file whose first load was cut short has chunks and no record.
    const [records, chunks] = await Promise.all([db.getAllKeys("files"), db.getAllKeys("chunks")]);
    for (const file of new Set([...records, ...chunks.map(([owner]) => owner)])) {
      if (file.startsWith(prefix)) await new Cache(database, file).forget();
    }
  });
}

async function withDatabase<T>(
  options: Caller,
  work: (database: Database, prefix: string) => Promise<T>,
): Promise<T> {
  if (!("indexedDB" in globalThis)) throw invalid("Files are stored only where there is IndexedDB");
  const database = new Database();
  try {
    return await work(database, new URL("api/v1/files/", serverUrl(options)).href);
  } finally {
    database.close();
  }
}
