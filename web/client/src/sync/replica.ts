import type { DecodedChunk } from "../document/chunk.js";
import { Document } from "../document/document.js";
import { ROOT } from "../document/id.js";
import { pageOfRow } from "../document/manifest.js";
import type { Effect } from "../document/operation.js";
import { addReferences } from "../document/reference.js";
import { readEffect } from "../document/wire.js";
import { damaged } from "../error.js";
import type { Entry, Manifest, Mark } from "../gen/artel/storage.js";
import type { ObjectId } from "../types.js";

export const START: Mark = { lock: 0, seq: 0 };

/** One page's objects at a checkpoint, put together a chunk at a time. */
export class PageContent {
  readonly document = new Document();
  readonly references = new Set<ObjectId>();

  constructor(private readonly page: ObjectId) {}

  add(chunk: DecodedChunk): void {
    this.document.addBelow(this.page, chunk.nodes);
    for (const id of chunk.references) this.references.add(id);
  }
}

/** An entry's effects: those to apply now, and those on absent pages. */
export interface Sorted {
  readonly present: readonly Effect[];
  readonly deferred: readonly Effect[];
}

/**
 * The file at a point in its history, with the content of only some pages. It keeps the effects on absent
 * pages since its checkpoint, so a page is loaded from that checkpoint's chunks alone, and also offline.
 */
export class Replica {
  mark: Mark;
  tail: { readonly seq: number; readonly effect: Effect }[] = [];
  /** Asked for at `checkpoint`, which therefore stays. */
  readonly loading = new Set<ObjectId>();
  /** Components and styles that its objects have referred to, and that the library has not been told of. */
  readonly references = new Set<ObjectId>();

  /** `document` holds the checkpoint's page objects. A page that has no content needs no loading. */
  constructor(
    public checkpoint: Manifest,
    readonly document: Document,
  ) {
    this.mark = checkpoint.mark ?? START;
    for (const page of checkpoint.partitions.map(pageOfRow)) {
      if (page && document.get(page)) document.absent.add(page);
    }
  }

  get checkpointSeq(): number {
    return this.checkpoint.mark?.seq ?? 0;
  }

  /** Throws, and changes nothing, if the entry does not fit. */
  apply(entry: Entry): void {
    this.document.apply(this.accept(entry).present);
  }

  /** All of `apply` but changing the document, which is left to the caller. */
  accept(entry: Entry): Sorted {
    const sorted = this.sort(entry.effects.map(readEffect));
    for (const effect of sorted.deferred) this.tail.push({ seq: entry.seq, effect });
    for (const { props } of sorted.present) addReferences(this.references, props);
    this.mark = { lock: entry.lock, seq: entry.seq };
    return sorted;
  }

  /** `willAppear` is called once nothing but a duplicate id can go wrong. */
  addPage(page: ObjectId, { document, references }: PageContent, willAppear?: () => void): void {
    if (this.document.isAbsent(page)) {
      const effects = this.tail.map(({ effect }) => effect).filter((effect) => effect.page === page);
      document.apply(effects);
      willAppear?.();
      this.document.absorb(page, document);
      for (const id of references) this.references.add(id);
      for (const { props } of effects) addReferences(this.references, props);
    }
    this.tail = this.tail.filter(({ effect }) => effect.page !== page);
  }

  /** Moves on to a later checkpoint of the same history, which shortens the tail. False if it cannot. */
  follow(checkpoint: Manifest): boolean {
    const seq = checkpoint.mark?.seq ?? 0;
    if (seq <= this.checkpointSeq || seq > this.mark.seq || this.loading.size > 0) return false;
    this.checkpoint = checkpoint;
    this.tail = this.tail.filter((deferred) => deferred.seq > seq);
    return true;
  }

  private sort(effects: readonly Effect[]): Sorted {
    const { document } = this;
    const [present, deferred]: [Effect[], Effect[]] = [[], []];
    /** The objects that the effects so far have inserted or removed. */
    let live: Map<ObjectId, boolean> | undefined;
    for (const effect of effects) {
      const { kind, id, page } = effect;
      if (page !== undefined && document.isAbsent(page) && !live?.has(page)) {
        deferred.push(effect);
        continue;
      }
      const exists = live?.get(id) ?? document.get(id) !== undefined;
      if (exists === (kind === "insert") || id === ROOT) throw damaged(`an effect does not fit object ${id}`);
      present.push(effect);
      if (kind === "update") continue;
      live ??= new Map();
      live.set(id, !exists);
    }
    return { present, deferred };
  }
}
