import type { ArtelFile } from "@artel/client";
import { Resource } from "leafer-ui";
import type { Size } from "../document/geometry";
import { isHash } from "../document/values";
import type { Picture } from "./paints";

/** The name of the browser cache that holds the images and fonts that were seen. */
const IMAGE_CACHE = "artel-images";

/** The longer side of each size that the server makes, and then the original. */
const SIDES = [128, 512, 2048, Infinity];
const PARALLEL = 4;
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [1000, 30_000];
/** Decoded, at four bytes each. */
const MOST_PIXELS = 96e6;

interface Entry {
  picture?: Picture | undefined;
  /** Which of the sizes `picture` is; 0 for none. */
  side: number;
  wanted: number;
  usedAt: number;
  /** It is being fetched, or is waiting to be tried again. */
  busy: boolean;
  wait: number;
}

/** A file's images, each fetched when it is first drawn and at the size at which it is drawn. */
export class Images {
  readonly #file: ArtelFile;
  readonly #redraw: (hash: string) => void;
  readonly #isShown: (hash: string) => boolean;
  readonly #signal: AbortSignal;
  readonly #entries = new Map<string, Entry>();
  readonly #queue = new Map<string, Entry>();
  #running = 0;

  /** After `redraw`, whoever still shows the image asks again. So only images in view are retried. */
  constructor(
    file: ArtelFile,
    redraw: (hash: string) => void,
    isShown: (hash: string) => boolean,
    signal: AbortSignal,
  ) {
    this.#file = file;
    this.#redraw = redraw;
    this.#isShown = isShown;
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      for (const { picture } of this.#entries.values()) release(picture);
    });
  }

  /** The best that there is for now. `needed` gives the longer side in pixels, given the image's shape. */
  get(hash: string, needed: (known: Size | undefined) => number): Picture | undefined {
    if (!isHash(hash)) return undefined;
    const entry = this.#entries.get(hash) ?? {
      side: 0,
      wanted: 0,
      usedAt: 0,
      busy: false,
      wait: FIRST_WAIT_MS,
    };
    this.#entries.set(hash, entry);
    entry.usedAt = performance.now();
    const pixels = needed(entry.picture);
    const side = SIDES.find((each) => each >= pixels) ?? Infinity;
    if (side > entry.side && !entry.busy) {
      entry.wanted = this.#queue.has(hash) ? Math.max(entry.wanted, side) : side;
      this.#queue.set(hash, entry);
      queueMicrotask(() => this.#next());
    }
    return entry.picture;
  }

  /** The one that was drawn last goes first: the others may have left the view. */
  #next(): void {
    while (this.#running < PARALLEL && this.#queue.size > 0 && !this.#signal.aborted) {
      const [hash, entry] = [...this.#queue].reduce((a, b) => (b[1].usedAt > a[1].usedAt ? b : a));
      this.#queue.delete(hash);
      this.#running++;
      void this.#load(hash, entry).finally(() => {
        this.#running--;
        this.#next();
      });
    }
  }

  async #load(hash: string, entry: Entry): Promise<void> {
    const side = entry.wanted;
    const ready = (): void => {
      entry.busy = false;
      this.#redraw(hash);
    };
    entry.busy = true;
    try {
      await this.#adopt(entry, side, await this.#fetch(hash, side));
      entry.wait = FIRST_WAIT_MS;
      ready();
    } catch {
      setTimeout(ready, entry.wait);
      entry.wait = Math.min(entry.wait * 2, LONGEST_WAIT_MS);
      // Offline, any size that was seen before is better than none.
      for (const other of SIDES.toReversed()) {
        const kept = entry.picture ? undefined : await this.#kept(hash, other);
        if (kept) await this.#adopt(entry, other, kept).then(() => this.#redraw(hash), noop);
      }
    }
  }

  async #adopt(entry: Entry, side: number, blob: Blob): Promise<void> {
    const bitmap = await createImageBitmap(blob);
    if (this.#signal.aborted) return bitmap.close();
    release(entry.picture);
    entry.picture = register(bitmap);
    // Nothing is scaled up or cut to another size, so one that differs from what was asked for is the original.
    entry.side = Math.max(bitmap.width, bitmap.height) === side ? side : Infinity;
    this.#trim();
  }

  #trim(): void {
    const pixelsOf = ({ picture }: Entry): number => (picture ? picture.width * picture.height : 0);
    const entries = [...this.#entries];
    let total = entries.reduce((sum, [, entry]) => sum + pixelsOf(entry), 0);
    if (total <= MOST_PIXELS) return;
    for (const [hash, entry] of entries.sort(([, a], [, b]) => a.usedAt - b.usedAt)) {
      if (total <= MOST_PIXELS) return;
      // Those in view are kept even so, or a crowded view would never settle.
      if (entry.busy || !entry.picture || this.#isShown(hash)) continue;
      total -= pixelsOf(entry);
      release(entry.picture);
      entry.picture = undefined;
      entry.side = 0;
      this.#redraw(hash);
    }
  }

  async #fetch(hash: string, side: number): Promise<Blob> {
    const kept = await this.#kept(hash, side);
    if (kept) return kept;
    const blob = await this.#file.loadAsset(hash, side === Infinity ? {} : { width: side });
    await (await openCache())?.put(this.#key(hash, side), new Response(blob)).catch(noop);
    return blob;
  }

  async #kept(hash: string, side: number): Promise<Blob | undefined> {
    const response = await (await openCache())?.match(this.#key(hash, side)).catch(noop);
    return response?.blob().catch(noop);
  }

  /** Signed addresses change, so the key is our own. It names the file: a hash alone gives no access. */
  #key(hash: string, side: number): string {
    return `/files/${this.#file.id}/images/${hash}/${side}`;
  }
}

let registered = 0;

/** Hands pixels to Leafer, whose paints name them by a key. */
export function register(source: ImageBitmap | HTMLVideoElement): Picture {
  const url = `leafer://picture-${++registered}`;
  Resource.setImage(url, source, "png");
  return { url, width: source.width, height: source.height };
}

/** The nodes that show it must be replaced before the next frame. */
export function release(picture: Picture | undefined): void {
  if (picture) Resource.remove(picture.url);
}

/** The cache is missing on plain HTTP and may be denied or full; images are shown all the same. */
export async function openCache(): Promise<Cache | undefined> {
  return globalThis.caches?.open(IMAGE_CACHE).catch(noop);
}

function noop(): undefined {
  return undefined;
}
