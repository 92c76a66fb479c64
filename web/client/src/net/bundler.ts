/** The server's limit. */
const MOST_BLOBS = 16;
/** Before compression. A bundle is about as large as a chunk of a page's body. */
const BUNDLE_BYTES = 1 << 20;

interface Bundle {
  readonly hashes: string[];
  bytes: number;
  readonly blobs: Promise<Uint8Array[]>;
}

/** Joins small blobs that are asked for together. One to a request, they would leave the link idle. */
export class Bundler {
  private open: Bundle | undefined;

  constructor(private readonly download: (path: string) => Promise<Uint8Array>) {}

  async get(hash: string, bytes: number): Promise<Uint8Array> {
    let bundle = this.open;
    if (!bundle || bundle.hashes.length === MOST_BLOBS || bundle.bytes + bytes > BUNDLE_BYTES) {
      const hashes: string[] = [];
      bundle = { hashes, bytes: 0, blobs: Promise.resolve().then(() => this.send(hashes)) };
      this.open = bundle;
    }
    bundle.bytes += bytes;
    const index = bundle.hashes.push(hash) - 1;
    // What a short answer lacks is found by its hash.
    return (await bundle.blobs)[index] ?? new Uint8Array();
  }

  private async send(hashes: readonly string[]): Promise<Uint8Array[]> {
    if (this.open?.hashes === hashes) this.open = undefined;
    if (hashes.length === 1) return [await this.download(`data/${hashes[0]}`)];
    const bytes = await this.download(`data/bundle/${hashes.join(".")}`);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const blobs: Uint8Array[] = [];
    for (let at = 0; at + 4 <= bytes.length; at += 4 + view.getUint32(at)) {
      blobs.push(bytes.slice(at + 4, at + 4 + view.getUint32(at)));
    }
    return blobs;
  }
}
