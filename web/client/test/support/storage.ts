import { DecodedChunk } from "../../src/document/chunk.js";
import { Document } from "../../src/document/document.js";
import { ROOT } from "../../src/document/id.js";
import { decodeIndex, rowsOf } from "../../src/document/manifest.js";
import { readEffect } from "../../src/document/wire.js";
import { Effect } from "../../src/gen/artel/document.js";
import { Manifest, type Mark } from "../../src/gen/artel/storage.js";
import { toHex } from "../../src/hex.js";
import type { Library, LibraryBlobs } from "../../src/sync/library.js";
import { PageContent, Replica } from "../../src/sync/replica.js";

export interface CachedReplica {
  mark: Mark;
  checkpoint: string;
  chunks: { chunk: string }[];
  absent: string[];
  tail: { seq: number; effect: string }[];
}

function bytes(hex: string): Uint8Array {
  return new Uint8Array(Buffer.from(hex, "hex"));
}

/** The blobs of one simulated run, in hex by hash. */
export class Storage {
  private readonly blobs: LibraryBlobs = { indexes: new Map(), chunks: new Map() };

  constructor(private readonly hex: Record<string, string>) {}

  pages(manifest: Manifest): Document {
    const document = new Document();
    for (const chunk of this.chunks(manifest, undefined)) document.addBelow(ROOT, chunk.nodes);
    return document;
  }

  page(manifest: Manifest, page: string): PageContent {
    const content = new PageContent(page);
    for (const chunk of this.chunks(manifest, page)) content.add(chunk);
    return content;
  }

  replica(cached: CachedReplica): Replica {
    const document = new Document();
    for (const { chunk } of cached.chunks) document.addBelow(ROOT, new DecodedChunk(bytes(chunk)).nodes);
    const replica = new Replica(Manifest.decode(bytes(cached.checkpoint)), document);
    document.absent.clear();
    for (const page of cached.absent) document.absent.add(page);
    replica.mark = cached.mark;
    replica.tail = cached.tail.map(({ seq, effect }) => ({
      seq,
      effect: readEffect(Effect.decode(bytes(effect))),
    }));
    return replica;
  }

  /** What loading them all would add to the replica. */
  absentPages({ checkpoint, document, tail }: Replica): Document {
    const whole = new Document();
    for (const page of document.absent) {
      for (const chunk of this.chunks(checkpoint, page)) whole.addBelow(page, chunk.nodes);
    }
    whole.apply(tail.map(({ effect }) => effect).filter(({ page }) => document.isAbsent(page ?? ROOT)));
    return whole;
  }

  build(library: Library): void {
    while (library.needsBuild()) {
      const { indexes, chunks } = library.build(this.blobs, new Set());
      for (const hash of indexes) this.index(hash);
      for (const hash of chunks) this.chunk(hash);
    }
  }

  private chunks(manifest: Manifest, page: string | undefined): DecodedChunk[] {
    const list = rowsOf(manifest, page).flatMap((row) => this.index(toHex(row.index)).chunks);
    return list.map(({ hash }) => this.chunk(toHex(hash)));
  }

  private index(hash: string): ReturnType<typeof decodeIndex> {
    const index = this.blobs.indexes.get(hash) ?? decodeIndex(bytes(this.hex[hash] as string));
    this.blobs.indexes.set(hash, index);
    return index;
  }

  private chunk(hash: string): DecodedChunk {
    const chunk = this.blobs.chunks.get(hash) ?? new DecodedChunk(bytes(this.hex[hash] as string));
    this.blobs.chunks.set(hash, chunk);
    return chunk;
  }
}
