import { decompress } from "fzstd";
import { assemble, decodeChunk } from "../document/chunk.js";
import type { Document } from "../document/document.js";
import type { Node } from "../document/node.js";
import { ArtelError, damaged, messageOf } from "../error.js";
import { Entry, type Manifest } from "../gen/artel/storage.js";
import { toHex } from "../hex.js";
import { checkFormatVersion } from "../versions.js";

const PARALLEL_CHUNKS = 6;

/** Fetches a blob as it is stored, and hands it to `read`. A failure of either may be retried. */
export type Download = <T>(hash: string, read: (stored: Uint8Array) => Promise<T>) => Promise<T>;

/** Chunks as they are stored, by hash. It never fails: it is only a cache. */
export interface ChunkShelf {
  chunk(hash: string): Promise<Uint8Array | undefined>;
  putChunk(hash: string, stored: Uint8Array): Promise<void>;
}

export function chunkHashes(manifest: Manifest): string[] {
  return manifest.partitions.flatMap(({ chunks }) => chunks.map(({ hash }) => toHex(hash)));
}

/** Turns checkpoints into documents, fetching only the chunks that it has not seen. */
export class Loader {
  /** The chunks of the latest checkpoint. A document shares their objects, so they cost little to keep. */
  private readonly decoded = new Map<string, readonly Node[]>();

  constructor(private readonly shelf: ChunkShelf | undefined) {}

  async checkpoint(manifest: Manifest, download: Download): Promise<Document> {
    checkFormatVersion("A checkpoint", manifest.version);
    const hashes = chunkHashes(manifest);
    const wanted = new Set(hashes);
    for (const hash of this.decoded.keys()) if (!wanted.has(hash)) this.decoded.delete(hash);

    const chunks: (readonly Node[])[] = [];
    const queue = hashes.entries();
    const work = async (): Promise<void> => {
      for (const [index, hash] of queue) chunks[index] = await this.chunk(hash, download);
    };
    await Promise.all(Array.from({ length: PARALLEL_CHUNKS }, work));
    return assemble(chunks);
  }

  entry(hash: Uint8Array, download: Download): Promise<Entry> {
    return download(toHex(hash), (stored) => unpack(toHex(hash), stored, Entry.decode));
  }

  private async chunk(hash: string, download: Download): Promise<readonly Node[]> {
    const known = this.decoded.get(hash);
    const shelved = await this.shelf?.chunk(hash);
    if (known && (shelved || !this.shelf)) return known;
    let nodes = shelved && (await unpack(hash, shelved, decodeChunk).catch(() => undefined));
    nodes ??= await download(hash, async (stored) => {
      const fetched = await unpack(hash, stored, decodeChunk);
      await this.shelf?.putChunk(hash, stored);
      return fetched;
    });
    this.decoded.set(hash, nodes);
    return nodes;
  }
}

async function unpack<T>(hash: string, stored: Uint8Array, decode: (content: Uint8Array) => T): Promise<T> {
  try {
    const content = decompress(stored);
    // A page served over plain HTTP has no digest function.
    const digest = await globalThis.crypto.subtle?.digest("SHA-256", content as BufferSource);
    if (digest && toHex(new Uint8Array(digest)) !== hash) throw new Error("its content has another hash");
    return decode(content);
  } catch (error) {
    throw error instanceof ArtelError ? error : damaged(`blob ${hash} cannot be read: ${messageOf(error)}`);
  }
}
