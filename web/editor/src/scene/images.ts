import type { ArtelFile } from "@artel/client";

export interface Picture {
  url: string;
  /** A blob URL has no suffix, and Leafer needs to know whether the image may have holes. */
  format: "jpg" | "png";
}

/** The name of the browser cache that holds the images that were seen. */
export const IMAGE_CACHE = "artel-images";

const HASH = /^[0-9a-f]{64}$/;
const LONGEST_WAIT_MS = 30_000;

/** A file's images. Each is fetched once, retried until it comes, and kept for use offline. */
export class Images {
  readonly #file: ArtelFile;
  readonly #arrived: (hash: string) => void;
  readonly #pictures = new Map<string, Picture | undefined>();
  #closed = false;

  constructor(file: ArtelFile, arrived: (hash: string) => void) {
    this.#file = file;
    this.#arrived = arrived;
  }

  get(hash: string): Picture | undefined {
    if (!this.#pictures.has(hash) && HASH.test(hash)) {
      this.#pictures.set(hash, undefined);
      void this.#load(hash, 1000);
    }
    return this.#pictures.get(hash);
  }

  close(): void {
    this.#closed = true;
    for (const picture of this.#pictures.values()) if (picture) URL.revokeObjectURL(picture.url);
  }

  async #load(hash: string, wait: number): Promise<void> {
    const blob = await this.#fetch(hash).catch(() => undefined);
    if (this.#closed) return;
    if (blob) {
      this.#pictures.set(hash, {
        url: URL.createObjectURL(blob),
        format: blob.type === "image/jpeg" ? "jpg" : "png",
      });
      this.#arrived(hash);
    } else {
      setTimeout(() => this.#closed || this.#load(hash, Math.min(wait * 2, LONGEST_WAIT_MS)), wait);
    }
  }

  async #fetch(hash: string): Promise<Blob> {
    // Signed addresses change, so the key is our own. It names the file: a hash alone gives no access.
    const key = `/files/${this.#file.id}/images/${hash}`;
    // The cache is missing on plain HTTP and may be denied or full; the image is shown all the same.
    const cache = await globalThis.caches?.open(IMAGE_CACHE).catch(() => undefined);
    const kept = await cache?.match(key).catch(() => undefined);
    if (kept) return kept.blob();
    const blob = await this.#file.loadAsset(hash);
    await cache?.put(key, new Response(blob)).catch(() => undefined);
    return blob;
  }
}
