import * as fzstd from "fzstd";
import { DecodedChunk } from "../document/chunk.js";
import { Document } from "../document/document.js";
import { ROOT } from "../document/id.js";
import { decodeIndex, rowsOf } from "../document/manifest.js";
import { ArtelError, damaged, messageOf } from "../error.js";
import {
  type ChunkRef,
  Entry,
  type Manifest,
  type PartitionIndex,
  type PartitionRef,
} from "../gen/artel/storage.js";
import { sha256, toHex } from "../hex.js";
import type { ObjectId, OpenOptions } from "../types.js";
import { checkFormatVersion } from "../versions.js";
import type { Blobs, Lane } from "./blobs.js";
import type { Ticket } from "./http.js";

/** How far a page's downloads run ahead of the chunk that is next in order. They start in bursts, to be bundled. */
const BYTES_AHEAD = { most: 24 << 20, least: 20 << 20 };
/** The usual sizes, for when a blob's is not known. All sizes here are before compression. */
const [SMALL, LARGE] = [64 << 10, 1 << 20];

interface Wanted {
  readonly hash: string;
  readonly bytes: number;
  readonly lane: Lane;
}

/** Chunks and indexes as they are stored, by hash. */
export interface Shelf {
  /** A quick guess, which does not know what other tabs have added. */
  mayHave(hash: string): boolean;
  /** It never fails: it is only a cache. */
  get(hash: string): Promise<Uint8Array | undefined>;
  put(hash: string, stored: Uint8Array): Promise<void>;
  /** Nobody waits for this one, so it may let more urgent work go first. */
  putSoon(hash: string, stored: Uint8Array): void;
}

/** Gets the parts of checkpoints from memory, the shelf or the server. Each is decoded as it arrives. */
export class Loader {
  /** Absent until it is known who is asking. */
  blobs: Blobs | undefined;
  /** A chunk lives as long as any of its objects does, so a reload decodes only what has changed. */
  private readonly known = new Map<string, WeakRef<object>>();
  private readonly collected = new FinalizationRegistry<string>((hash) => {
    if (!this.known.get(hash)?.deref()) this.known.delete(hash);
  });
  private readonly underway = new Map<string, Promise<object>>();

  constructor(
    private readonly shelf: Shelf | undefined,
    private readonly decompress: NonNullable<OpenOptions["decompress"]> = fzstd.decompress,
  ) {}

  /** The checkpoint's page objects. */
  async pages(manifest: Manifest): Promise<Document> {
    checkFormatVersion("A checkpoint", manifest.version);
    const document = new Document();
    for await (const chunk of this.inOrder(await this.chunkList(manifest, undefined))) {
      document.addBelow(ROOT, chunk.nodes);
    }
    if (document.visiblePages().length === 0) throw damaged("there is no visible page");
    return document;
  }

  async chunkList(manifest: Manifest, page: ObjectId | undefined): Promise<ChunkRef[]> {
    const indexes = await Promise.all(rowsOf(manifest, page).map((row) => this.index(toHex(row.index))));
    return indexes.flatMap((index) => index.chunks);
  }

  async *inOrder(list: readonly ChunkRef[]): AsyncIterable<DecodedChunk> {
    const ahead: { chunk: Promise<DecodedChunk>; bytes: number }[] = [];
    let bytesAhead = 0;
    for (const { hash, bytes } of list) {
      const chunk = this.chunk(toHex(hash), bytes, "bulk");
      // Its failure is met when its turn comes, if that ever does.
      chunk.catch(() => undefined);
      ahead.push({ chunk, bytes });
      bytesAhead += bytes;
      if (bytesAhead <= BYTES_AHEAD.most) continue;
      for (let next = ahead[0]; next && bytesAhead > BYTES_AHEAD.least; next = ahead[0]) {
        ahead.shift();
        bytesAhead -= next.bytes;
        yield next.chunk;
      }
    }
    for (const { chunk } of ahead) yield chunk;
  }

  /** Whoever holds the result keeps the blobs in memory. A failure is met again when one is needed. */
  prefetch({ indexes, chunks }: NonNullable<Ticket["prefetch"]>): Promise<unknown> {
    const blobs = [
      ...indexes.map((hash) => this.index(hash)),
      ...chunks.map((hash) => this.chunk(hash, LARGE, "bulk")),
    ];
    return Promise.allSettled(blobs);
  }

  /** The same for the indexes of these partitions, and maybe all their chunks. */
  prefetchRows(rows: readonly PartitionRef[], withChunks: boolean): Promise<unknown> {
    const fetchRow = async (row: PartitionRef): Promise<unknown> => {
      const index = await this.index(toHex(row.index));
      const chunks = withChunks ? index.chunks : [];
      return Promise.all([index, ...chunks.map(({ hash, bytes }) => this.chunk(toHex(hash), bytes))]);
    };
    return Promise.allSettled(rows.map(fetchRow));
  }

  index(hash: string): Promise<PartitionIndex> {
    return this.once({ hash, bytes: SMALL, lane: "urgent" }, decodeIndex);
  }

  chunk(hash: string, bytes: number = 2 * SMALL, lane: Lane = "urgent"): Promise<DecodedChunk> {
    return this.once({ hash, bytes, lane }, (content) => new DecodedChunk(content));
  }

  entry(hash: string): Promise<Entry> {
    return this.download({ hash, bytes: LARGE, lane: "urgent" }, (stored) =>
      this.unpack(hash, stored, Entry.decode),
    );
  }

  /** Puts a blob on the shelf for later. */
  async shelve(hash: string): Promise<void> {
    const check = (stored: Uint8Array): Promise<Uint8Array> => this.unpack(hash, stored, () => stored);
    await this.shelf?.put(hash, await this.download({ hash, bytes: LARGE, lane: "bulk" }, check));
  }

  private async once<T extends object>(wanted: Wanted, decode: Read<T>): Promise<T> {
    const { hash } = wanted;
    const known = this.known.get(hash)?.deref() ?? this.underway.get(hash);
    if (known) return known as T | Promise<T>;
    const fetching = this.fetch(wanted, decode);
    this.underway.set(hash, fetching);
    const found = await fetching.finally(() => this.underway.delete(hash));
    this.known.set(hash, new WeakRef(found));
    this.collected.register(found, hash);
    return found;
  }

  private async fetch<T>(wanted: Wanted, decode: Read<T>): Promise<T> {
    const [{ shelf }, { hash }] = [this, wanted];
    const shelved = shelf && (shelf.mayHave(hash) || !this.blobs?.isReachable()) && (await shelf.get(hash));
    const cached = shelved && (await this.unpack(hash, shelved, decode).catch(() => undefined));
    if (cached) return cached;
    return this.download(wanted, async (stored) => {
      const found = await this.unpack(hash, stored, decode);
      shelf?.putSoon(hash, stored);
      return found;
    });
  }

  private async download<T>(wanted: Wanted, read: Read<Promise<T>>): Promise<T> {
    if (!this.blobs) throw new ArtelError("unreachable", `Blob ${wanted.hash} is not cached`);
    return this.blobs.data(wanted, wanted.lane, read);
  }

  private async unpack<T>(hash: string, stored: Uint8Array, decode: Read<T>): Promise<T> {
    try {
      const content = await this.decompress(stored);
      // A page served over plain HTTP has no digest function.
      if (globalThis.crypto.subtle && (await sha256(content)) !== hash)
        throw new Error("its content has another hash");
      return decode(content);
    } catch (error) {
      throw error instanceof ArtelError ? error : damaged(`blob ${hash} cannot be read: ${messageOf(error)}`);
    }
  }
}

type Read<T> = (bytes: Uint8Array) => T;
