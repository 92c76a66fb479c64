import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import type { Move, Page } from "../workload";
import type { Library, Replica } from "./library";

/** For a library that keeps a file as one snapshot, which is counted as zstd compresses it. */
export function onSnapshots(
  build: (pages: Page[]) => Uint8Array,
  edits: (snapshot: Uint8Array, pages: Page[], moves: Move[]) => Iterable<Uint8Array>,
  open: (snapshot: Uint8Array) => Replica,
): Library {
  return {
    async store(folder, pages, moves) {
      const snapshot = build(pages);
      writeFileSync(join(folder, "snapshot"), snapshot);
      return { bytes: zstdCompressSync(snapshot).length, updates: edits(snapshot, pages, moves) };
    },
    load: async (folder) => open(readFileSync(join(folder, "snapshot"))),
  };
}
