import type { Id } from "../gen/artel/document.js";
import { type ChunkRef, type Manifest, PartitionIndex, type PartitionRef } from "../gen/artel/storage.js";
import type { ObjectId } from "../types.js";
import { checkFormatVersion } from "../versions.js";
import { readId } from "./id.js";

/** `undefined` for the partition that holds the pages themselves. */
export function pageOfRow({ partition }: PartitionRef): ObjectId | undefined {
  return partition && readId(partition.page);
}

/** A body comes before its shared part, and so every parent before its children. */
export function rowsOf(manifest: Manifest, page: ObjectId | undefined): PartitionRef[] {
  return manifest.partitions.filter((row) => pageOfRow(row) === page);
}

/** Before compression. */
export function bytesOf(rows: readonly { bytes: number }[]): number {
  return rows.reduce((sum, row) => sum + row.bytes, 0);
}

export function decodeIndex(bytes: Uint8Array): PartitionIndex {
  const index = PartitionIndex.decode(bytes);
  checkFormatVersion("A partition's index", index.version);
  return index;
}

/** By session and counter, since making a string of each id in an index would take long. */
const homes = new WeakMap<PartitionIndex, Map<number, Map<number, ChunkRef>>>();

/** The chunks that define any of these components and styles, in order. */
export function chunksDefining(index: PartitionIndex, ids: readonly Id[]): ChunkRef[] {
  const sessions = homes.get(index) ?? findHomes(index);
  homes.set(index, sessions);
  const found = new Set(ids.map(({ session, counter }) => sessions.get(session)?.get(counter)));
  return index.chunks.filter((chunk) => found.has(chunk));
}

function findHomes({ chunks }: PartitionIndex): Map<number, Map<number, ChunkRef>> {
  const sessions = new Map<number, Map<number, ChunkRef>>();
  for (const chunk of chunks) {
    const runs = chunk.definitions;
    let [session, counter] = [0, 0];
    for (let run = 0; runs && run < runs.sessionSteps.length; run++) {
      const step = runs.sessionSteps[run] ?? 0;
      session += step;
      const first = (step === 0 ? counter : 0) + (runs.counterSteps[run] ?? 0);
      counter = first + (runs.spans[run] ?? 0);
      const counters = sessions.get(session) ?? new Map<number, ChunkRef>();
      sessions.set(session, counters);
      for (let each = first; each <= counter; each++) counters.set(each, chunk);
    }
  }
  return sessions;
}
