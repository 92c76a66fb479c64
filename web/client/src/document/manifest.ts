import { type IdRuns, type Manifest, PartitionIndex, type PartitionRef } from "../gen/artel/storage.js";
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

export function includesAny(runs: IdRuns | undefined, ids: ReadonlySet<ObjectId>): boolean {
  let [session, counter] = [0, 0];
  for (const [run, step] of runs?.sessionSteps.entries() ?? []) {
    session += step;
    const first = (step === 0 ? counter : 0) + (runs?.counterSteps[run] ?? 0);
    counter = first + (runs?.spans[run] ?? 0);
    for (let each = first; each <= counter; each++) if (ids.has(`${session}:${each}`)) return true;
  }
  return false;
}
