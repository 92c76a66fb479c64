import { bytesOf, pageOfRow } from "../document/manifest.js";
import type { Client } from "../sync/client.js";
import type { Library, LibraryBlobs } from "../sync/library.js";
import { sleep } from "../time.js";
import type { ObjectId } from "../types.js";
import type { Loader } from "./loader.js";

/** For so long after a large page or a component has come, more can be asked for ahead of the page's others. */
const HOLD_BACK_MS = 200;
const MOST_HOLDS = 5;

export interface ComponentsOwner {
  updated(): void;
  succeeded(): void;
  /** Resolves when it is worth trying again. */
  failed(error: unknown): Promise<void>;
}

/** Fetches what the library lacks, and decides when that goes beside a page and when after it. */
export class Components {
  isBuilding = false;
  /** The loader holds blobs weakly, so those of the library are held here until the next page is loaded. */
  prefetched: unknown;
  private builds = 0;
  /** How many pages have components that are held back. */
  private holding = 0;

  constructor(
    private readonly client: Client,
    private readonly loader: Loader,
    private readonly signal: AbortSignal,
    private readonly owner: ComponentsOwner,
  ) {}

  /** Nothing is being fetched or held back. */
  get isSettled(): boolean {
    return !this.isBuilding && this.holding === 0;
  }

  update(): void {
    const library = this.client.shown?.library;
    if (library?.needsBuild() && !this.isBuilding && !this.signal.aborted) void this.build(library);
  }

  /** For a page that begins to load. Returns whether its components are to be fetched beside it. */
  prefetchFor(page: ObjectId, isLarge: boolean): boolean {
    const { shown, config } = this.client;
    const elsewhere = shown?.library.rows().filter((row) => pageOfRow(row) !== page) ?? [];
    // A large library would hold up a large page.
    const isEager = !isLarge || bytesOf(elsewhere) < config.previewBytes / 2;
    // A large page shows most of a small library, and to find out which part would take several round trips.
    this.prefetched = this.loader.prefetchRows(elsewhere, isLarge && isEager);
    return isEager;
  }

  /** Leaves the link to the components that are asked for by id, until there is a pause. */
  async holdBack(): Promise<void> {
    const ids = this.client.shown?.library.holdBack() ?? [];
    this.holding++;
    let seen = -1;
    for (let turn = 0; turn < MOST_HOLDS && (this.isBuilding || seen !== this.builds); turn++) {
      seen = this.builds;
      await sleep(HOLD_BACK_MS, this.signal).catch(() => undefined);
    }
    this.holding--;
    this.client.shown?.library.want(ids);
    if (!this.signal.aborted) this.owner.updated();
  }

  private async build(library: Library): Promise<void> {
    const blobs: LibraryBlobs = { indexes: new Map(), chunks: new Map() };
    this.isBuilding = true;
    // An edit's own change event comes first.
    await undefined;
    while (library.needsBuild() && !this.signal.aborted) {
      await this.tryBuilding(library, blobs).catch((error: unknown) => this.owner.failed(error));
    }
    this.isBuilding = false;
    this.builds++;
    this.owner.succeeded();
    this.owner.updated();
  }

  /** What can be had is shown even if the rest cannot, as happens offline. */
  private async tryBuilding(library: Library, blobs: LibraryBlobs): Promise<void> {
    const failures = new Map<string, unknown>();
    const fetchInto = <T>(
      found: Map<string, T>,
      hashes: string[],
      fetch: (hash: string) => Promise<T>,
    ): unknown[] =>
      hashes.map((hash) =>
        fetch(hash).then(
          (blob) => found.set(hash, blob),
          (error: unknown) => failures.set(hash, error),
        ),
      );
    while (library.needsBuild()) {
      const { indexes, chunks } = library.build(blobs, new Set(failures.keys()));
      await Promise.all([
        ...fetchInto(blobs.indexes, indexes, (hash) => this.loader.index(hash)),
        ...fetchInto(blobs.chunks, chunks, (hash) => this.loader.chunk(hash)),
      ]);
    }
    for (const error of failures.values()) {
      library.buildAgain();
      throw error;
    }
  }
}
