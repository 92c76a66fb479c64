import type { Operation } from "../document/operation.js";
import { ArtelError, invalid, messageOf, statusOf } from "../error.js";
import { sha256, toHex } from "../hex.js";
import type { Batch } from "../sync/batch.js";
import { sleep } from "../time.js";
import type { Asset, AssetOptions, Value } from "../types.js";
import { delayAfter } from "./backoff.js";
import type { Body } from "./http.js";
import type { Link, LinkParts } from "./link.js";

const HASH = /^[0-9a-f]{64}$/;

/** The sizes in which the server keeps an image, by its longer side. */
const EDGES = [128, 512, 2048];

/** Of all that waits to be uploaded. */
const MOST_WAITING_BYTES = 512 << 20;

/** Keeps the bytes across reloads. Neither call fails. */
export interface AssetStore {
  putAsset(hash: string, body: Body): Promise<void>;
  removeAsset(hash: string): Promise<void>;
}

/** Images and video: usable at once from local bytes, and uploaded before the batches that name them. */
export class Assets {
  /** Why the last upload that was refused was. It is forgotten when the next asset is added. */
  refusal: string | undefined;
  /** Why the present upload has not got through. */
  error: unknown;
  store: AssetStore | undefined;
  private readonly waiting = new Map<string, Body>();
  private readonly named = new WeakMap<Batch, { revision: number; hashes: Set<string> }>();
  private isUploading = false;

  constructor(
    private readonly parts: LinkParts,
    private readonly link: Link,
    private readonly signal: AbortSignal,
  ) {
    parts.client.sender.isHeld = (batch) => this.holds(batch);
  }

  async add(blob: Blob): Promise<Asset> {
    if (!(blob instanceof Blob)) throw invalid("An asset must be a Blob");
    if (!crypto.subtle) throw new ArtelError("insecure", "Adding an image needs HTTPS, for its hash");
    if (
      [...this.waiting.values()].reduce((sum, { bytes }) => sum + bytes.length, blob.size) >
      MOST_WAITING_BYTES
    ) {
      throw new ArtelError(
        "outbox-full",
        `The assets to upload pass the limit of ${MOST_WAITING_BYTES >> 20} MB`,
      );
    }
    const body = { bytes: new Uint8Array(await blob.arrayBuffer()), type: blob.type };
    const [hash, looks] = await Promise.all([sha256(body.bytes), measure(blob)]);
    await this.store?.putAsset(hash, body);
    this.signal.throwIfAborted();
    this.refusal = undefined;
    this.adopt(hash, body);
    return { hash, bytes: blob.size, ...looks };
  }

  adopt(hash: string, body: Body): void {
    this.waiting.set(hash, body);
    this.link.pumpSoon();
  }

  has(hash: string): boolean {
    return this.waiting.has(hash);
  }

  async load(hash: string, { width, signal }: AssetOptions = {}): Promise<Blob> {
    const edge = width === undefined ? undefined : EDGES.find((candidate) => candidate >= width);
    const path = edge ? `${checkHash(hash)}/${edge}` : checkHash(hash);
    const { bytes, type } = this.waiting.get(hash) ?? (await this.parts.blobs.asset(path, signal));
    return new Blob([bytes], { type });
  }

  async url(hash: string, isFont: boolean): Promise<string> {
    const { http, access } = this.parts;
    if (!this.has(checkHash(hash))) {
      return http.blobUrl(await access.forDownload(this.signal), `${isFont ? "fonts" : "assets"}/${hash}`)
        .href;
    }
    const url = URL.createObjectURL(await this.load(hash));
    this.signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    return url;
  }

  /** To be called when the link may have come online. */
  update(): void {
    if (this.waiting.size > 0 && !this.isUploading && this.parts.client.isOnline) void this.uploadAll();
  }

  private async uploadAll(): Promise<void> {
    this.isUploading = true;
    let failures = 0;
    for (let [next] = this.waiting; next && this.parts.client.isOnline; [next] = this.waiting) {
      const isDone = await this.upload(...next);
      failures = isDone ? 0 : failures + 1;
      this.link.pumpSoon();
      if (!isDone) await sleep(delayAfter(failures), this.signal).catch(() => undefined);
    }
    this.error = undefined;
    this.isUploading = false;
    this.link.pumpSoon();
  }

  /** False if it is worth trying again. */
  private async upload(hash: string, { bytes }: Body): Promise<boolean> {
    const { http, access } = this.parts;
    try {
      await this.link.transfer((signal) => http.uploadAsset(hash, bytes, signal));
    } catch (error) {
      const status = statusOf(error) ?? 0;
      const isRefused =
        [400, 413, 415, 422].includes(status) || (status === 403 && access.profile.role !== "edit");
      this.error = error;
      if (!isRefused) return false;
      this.refusal = `An image or video was refused: ${messageOf(error)}`;
    }
    this.error = undefined;
    this.waiting.delete(hash);
    void this.store?.removeAsset(hash);
    return true;
  }

  private holds(batch: Batch): boolean {
    if (this.waiting.size === 0) return false;
    let named = this.named.get(batch);
    if (named?.revision !== batch.revision) {
      named = { revision: batch.revision, hashes: new Set() };
      for (const { prediction } of batch.sent()) collectHashes(valuesOf(prediction.operation), named.hashes);
      this.named.set(batch, named);
    }
    return [...named.hashes].some((hash) => this.has(hash));
  }
}

function checkHash(hash: string): string {
  if (!HASH.test(hash)) throw invalid(`${JSON.stringify(hash)} is not a SHA-256 hash in hex`);
  return hash;
}

function valuesOf(operation: Operation): Value {
  if (operation.kind === "delete") return null;
  return operation.kind === "set"
    ? (operation.value ?? null)
    : operation.props.map(([, value]) => value ?? null);
}

function collectHashes(value: Value, hashes: Set<string>): void {
  if (typeof value === "string" && HASH.test(value)) hashes.add(value);
  else if (typeof value === "object")
    for (const inner of Object.values(value ?? [])) collectHashes(inner, hashes);
}

/** Empty where the platform cannot decode it: video, and anything in Node. */
async function measure(blob: Blob): Promise<Pick<Asset, "width" | "height" | "color">> {
  try {
    const bitmap = await createImageBitmap(blob);
    const { width, height } = bitmap;
    const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = "high";
    context.drawImage(bitmap, 0, 0, 1, 1);
    bitmap.close();
    return { width, height, color: `#${toHex(Uint8Array.from(context.getImageData(0, 0, 1, 1).data))}` };
  } catch {
    return {};
  }
}
