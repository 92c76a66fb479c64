import type { DecodedChunk } from "../document/chunk.js";
import { Document } from "../document/document.js";
import { writeId } from "../document/id.js";
import { chunksDefining, pageOfRow } from "../document/manifest.js";
import type { Effect } from "../document/operation.js";
import { addReferences } from "../document/reference.js";
import type { PartitionIndex, PartitionRef } from "../gen/artel/storage.js";
import { toHex } from "../hex.js";
import type { ObjectId } from "../types.js";
import type { ReadOnlyLayers } from "./read-only.js";
import type { Replica } from "./replica.js";

/** The blobs at hand, by hash. */
export interface LibraryBlobs {
  readonly indexes: Map<string, PartitionIndex>;
  readonly chunks: Map<string, DecodedChunk>;
}

/** The hashes of the blobs that a build lacks. */
export interface Lacking {
  readonly indexes: string[];
  readonly chunks: string[];
}

/**
 * The components and styles on absent pages that loaded objects refer to, directly or through one another.
 * It is built from some chunks of those pages' shared parts, and then follows their effects as far as it
 * can. Every object in it has its whole subtree: one that would not is dropped.
 */
export class Library {
  private document = new Document();
  private readonly wanted = new Set<ObjectId>();
  /** Wanted ids that have not been looked at since they were last referred to. */
  private readonly unchecked = new Set<ObjectId>();
  /** Wanted ids that are nowhere, and that no build has looked for. One that was not found is left alone. */
  private readonly missing = new Set<ObjectId>();
  /** Objects that were dropped, and the page where that happened. */
  private readonly dropped = new Map<ObjectId, ObjectId>();
  /** Pages whose shared part is taken whole, since with all of it nothing is dropped. */
  private readonly wholePages = new Set<ObjectId>();
  /** What the build under way is for. Were it to take in each new reference, a page that is arriving would starve it. */
  private sought: ReadonlySet<ObjectId> | undefined;
  private wantsAll = false;
  private mustBuild = false;
  /** It is of a history that the effects do not follow from. */
  private isStale = false;
  /** The chunks that the document is made of, as long as no effect has touched it. */
  private pristine: Set<string> | undefined;

  constructor(
    private replica: Replica,
    private readonly layers: ReadOnlyLayers,
  ) {
    layers.add(this.document, "under");
    this.follow(this.tail());
  }

  /** With no ids, everything. */
  want(ids: Iterable<ObjectId> | undefined): void {
    this.mustBuild ||= !ids && !this.wantsAll;
    this.wantsAll ||= !ids;
    for (const id of ids ?? []) this.replica.references.add(id);
  }

  /** Gives the references that it has not looked at, and forgets them. */
  holdBack(): ObjectId[] {
    const ids = [...this.replica.references];
    this.replica.references.clear();
    return ids;
  }

  definitions(): ObjectId[] {
    const isDefinition = (id: ObjectId): boolean =>
      /^(component|style)$/.test(`${this.document.get(id)?.props.type}`);
    return [...this.document.ids()].filter(isDefinition);
  }

  /** Looks at the references that have come since the last call. */
  needsBuild(): boolean {
    const { references, document } = this.replica;
    while (references.size + this.unchecked.size > 0) {
      for (const id of references) if (!this.wanted.has(id)) this.unchecked.add(id);
      references.clear();
      for (const id of this.unchecked) {
        this.wanted.add(id);
        if (this.document.get(id)) this.noteReferencesBelow(id);
        else if (!document.get(id)) this.miss(id);
      }
      this.unchecked.clear();
    }
    return this.mustBuild || this.missing.size > 0;
  }

  /** For when the last build had to do without something. */
  buildAgain(): void {
    this.mustBuild = true;
    this.pristine = undefined;
  }

  /**
   * Builds, unless it lacks blobs other than those that it is to do `without`. What it finds may refer to
   * more, so ask `needsBuild` again.
   */
  build(blobs: LibraryBlobs, without: ReadonlySet<string>): Lacking {
    const sought = this.sought ?? new Set(this.wanted);
    this.sought = sought;
    const rows = this.wantsAll || this.wanted.size > 0 ? this.rows() : [];
    const indexes = rows
      .map((row) => toHex(row.index))
      .filter((hash) => !blobs.indexes.has(hash) && !without.has(hash));
    const ids = [...sought].map(writeId);
    const hashes = rows.flatMap((row) => {
      const isWhole = this.wantsAll || this.wholePages.has(pageOfRow(row) ?? "");
      const index = blobs.indexes.get(toHex(row.index));
      if (!index) return [];
      return (isWhole ? index.chunks : chunksDefining(index, ids)).map(({ hash }) => toHex(hash));
    });
    const chunks = hashes.filter((hash) => !blobs.chunks.has(hash) && !without.has(hash));
    if (indexes.length + chunks.length === 0) this.assemble(hashes, blobs, sought);
    return { indexes, chunks };
  }

  /** `effects` are on absent pages. */
  follow(effects: readonly Effect[]): void {
    const { document } = this;
    if (this.isStale) return;
    for (const effect of effects) {
      const { kind, id, place, page } = effect;
      if (!effect.shared || page === undefined) continue;
      this.pristine = undefined;
      const isKnown = document.get(id) !== undefined;
      if (kind === "insert") {
        this.dropped.delete(id);
        this.missing.delete(id);
      } else if (!isKnown) {
        if (kind === "remove") this.dropped.delete(id);
        else if (place) this.dropWithAncestors(place.parent, page);
        continue;
      }
      document.apply([effect]);
      if (place ? this.isInsideWanted(id) : effect.props.length > 0) {
        if (kind === "update" && place) this.noteReferencesBelow(id);
        else addReferences(this.replica.references, effect.props);
      }
    }
  }

  /** A page has loaded, so its objects are in the confirmed document now. */
  dropLoaded(): void {
    const loaded = [...this.document.ids()].filter((id) => this.replica.document.get(id));
    for (const id of loaded.reverse()) this.document.remove(id);
    for (const id of this.missing) if (this.replica.document.get(id)) this.missing.delete(id);
    if (loaded.length > 0) this.pristine = undefined;
  }

  /** After a reload. What is there stays until it has been built again, so that instances do not flicker. */
  startOver(replica: Replica): void {
    for (const id of this.replica.references) replica.references.add(id);
    this.replica = replica;
    this.isStale = true;
    this.wholePages.clear();
    this.buildAgain();
  }

  private assemble(hashes: readonly string[], blobs: LibraryBlobs, sought: ReadonlySet<ObjectId>): void {
    const tail = this.tail();
    const needed = new Set(hashes);
    const held = [...(this.pristine ?? [""])].every((hash) => needed.has(hash)) ? this.pristine : undefined;
    const old = this.document;
    if (!held) {
      this.document = new Document();
      this.dropped.clear();
    }
    for (const hash of needed) {
      if (!held?.has(hash)) for (const node of blobs.chunks.get(hash)?.nodes ?? []) this.document.add(node);
    }
    const looked = [...this.missing];
    const later = [...this.wanted].filter((id) => !sought.has(id));
    const wholePages = this.wholePages.size;
    this.isStale = false;
    this.pristine = needed;
    this.follow(tail);
    this.missing.clear();
    this.sought = undefined;
    for (const id of later) this.unchecked.add(id);
    this.mustBuild = this.wholePages.size > wholePages;
    for (const id of held ? looked : this.wanted) if (this.document.get(id)) this.unchecked.add(id);
    if (held) return;
    this.layers.add(this.document, "under");
    this.layers.remove(old);
  }

  /** The shared parts of the absent pages. */
  rows(): PartitionRef[] {
    const { checkpoint, document } = this.replica;
    return checkpoint.partitions.filter(
      (row) => row.partition?.shared && document.isAbsent(pageOfRow(row) ?? ""),
    );
  }

  private tail(): Effect[] {
    const { tail, document } = this.replica;
    return tail
      .map(({ effect }) => effect)
      .filter(({ shared, page }) => shared && document.isAbsent(page ?? ""));
  }

  /** Something that is not here has been put inside `id`. */
  private dropWithAncestors(id: ObjectId, page: ObjectId): void {
    for (let node = this.document.get(id); node; node = this.document.get(node.parent)) {
      this.document.remove(node.id);
      this.dropped.set(node.id, page);
      if (this.wantsAll || this.wanted.has(node.id)) this.miss(node.id);
    }
  }

  private miss(id: ObjectId): void {
    const page = this.dropped.get(id);
    if (page !== undefined) this.wholePages.add(page);
    if (this.replica.document.absent.size > 0) this.missing.add(id);
  }

  private isInsideWanted(id: ObjectId): boolean {
    return this.document.ancestry(id).some((node) => this.wanted.has(node.id));
  }

  private noteReferencesBelow(top: ObjectId): void {
    for (const id of [top, ...this.document.descendants(top)]) {
      addReferences(this.replica.references, Object.entries(this.document.existing(id).props));
    }
  }
}
