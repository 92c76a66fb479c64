import { invalid } from "../error.js";
import { fromHex } from "../hex.js";
import { type Timer, within } from "../time.js";
import type { OpenOptions, Role, User } from "../types.js";
import { authorization, send, serverUrl } from "./request.js";

/** How long a request may go without any progress. */
const STALL_MS = 10_000;

const DOWNLOAD_STALL_MS = 30_000;
const PROGRESS_CHECK_MS = 5000;

/** `fetch` tells nothing of an upload's progress, so its time follows its size. */
const SLOWEST_UPLOAD_BYTES_PER_MS = 8;

/** What is known of the file and the person without its content. */
export interface Profile {
  readonly name: string;
  readonly user: User;
  readonly role: Role;
}

/** The answer of the open route. */
export interface Ticket extends Profile {
  readonly token: string;
  readonly session: number;
  readonly socket: string;
  readonly blobs: string;
  readonly signature: string;
  /** In seconds. */
  readonly expiresIn: number;
  /** In hex. Only a version has it, in the stead of a token, a session and a socket. */
  readonly manifest?: string;
  /** The hashes of what the first page begins with. */
  readonly prefetch?: { readonly indexes: readonly string[]; readonly chunks: readonly string[] };
}

export interface Body {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly type: string;
}

/** One file's routes. Each call is one attempt. */
export class Http {
  /** Also names the file among those of all servers. */
  readonly fileUrl: string;
  private receivedParts = 0;
  private readonly server: URL;

  constructor(private readonly options: OpenOptions) {
    if (typeof options.file !== "string" || !options.file) throw invalid(`"file" must be a file's id`);
    this.server = serverUrl(options);
    this.fileUrl = new URL(`api/v1/files/${encodeURIComponent(options.file)}`, this.server).href;
  }

  /** With no `session`, the server draws a new one. */
  open(session: number | undefined, signal: AbortSignal | undefined): Promise<Ticket> {
    const { version, page = "" } = this.options;
    const body = JSON.stringify(session === undefined ? { prefetch: page } : { session });
    const request = { method: "POST", type: "application/json", body };
    if (version !== undefined) {
      return this.json(
        `${this.fileUrl}/versions/${encodeURIComponent(version)}/open`,
        { method: "POST" },
        STALL_MS,
        signal,
      );
    }
    return this.json(`${this.fileUrl}/open`, request, STALL_MS, signal);
  }

  me(signal: AbortSignal | undefined): Promise<User> {
    return this.json(new URL("api/v1/me", this.server), { method: "GET" }, STALL_MS, signal);
  }

  /** Returns the blob's hash. */
  async upload(operations: Uint8Array, signal: AbortSignal): Promise<Uint8Array> {
    return fromHex((await this.sendBytes("POST", "batches", operations, signal)).hash);
  }

  /** The bytes are not sent if the server has them. */
  async uploadAsset(hash: string, bytes: Uint8Array, signal: AbortSignal): Promise<void> {
    const request = { method: "POST", type: "application/json", body: JSON.stringify({ hash }) };
    const { asset } = await this.json<{ asset: unknown }>(
      `${this.fileUrl}/assets`,
      request,
      STALL_MS,
      signal,
    );
    if (!asset) await this.sendBytes("PUT", `assets/${hash}`, bytes, signal);
  }

  /** The signature is the only credential, since blobs may come from another host. */
  blobUrl(ticket: Ticket, path: string): URL {
    const url = new URL(`${ticket.blobs}/${path}`, this.server);
    url.searchParams.set("signature", ticket.signature);
    return url;
  }

  /** It may wait in the browser behind others, so their progress counts as its own. */
  async download(url: URL, outer: AbortSignal, priority: RequestPriority): Promise<Body> {
    let watch: Timer | undefined;
    return within(DOWNLOAD_STALL_MS, outer, async (signal, progress) => {
      let seen = this.receivedParts;
      watch = setInterval(() => {
        if (seen !== this.receivedParts) progress();
        seen = this.receivedParts;
      }, PROGRESS_CHECK_MS);
      const response = await send(this.options, url, { signal, priority });
      const parts: Uint8Array[] = [];
      const reader = response.body?.getReader();
      for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
        parts.push(part.value);
        this.receivedParts++;
      }
      return { bytes: join(parts), type: response.headers.get("content-type") ?? "" };
    }).finally(() => clearInterval(watch));
  }

  socketUrl(ticket: Ticket): string {
    return new URL(ticket.socket, this.server).href.replace(/^http/, "ws");
  }

  private sendBytes(
    method: string,
    path: string,
    bytes: Uint8Array,
    signal: AbortSignal,
  ): Promise<{ hash: string }> {
    const request = { method, type: "application/octet-stream", body: bytes as BodyInit };
    const ms = Math.round(STALL_MS + bytes.length / SLOWEST_UPLOAD_BYTES_PER_MS);
    return this.json(`${this.fileUrl}/${path}`, request, ms, signal);
  }

  private json<T>(
    url: string | URL,
    { method, type, body }: { method: string; type?: string; body?: BodyInit },
    ms: number,
    outer: AbortSignal | undefined,
  ): Promise<T> {
    return within(ms, outer, async (signal) => {
      const headers = await authorization(this.options);
      if (type) headers.set("content-type", type);
      return (await send(this.options, url, { method, headers, body, signal })).json() as Promise<T>;
    });
  }
}

function join(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}
