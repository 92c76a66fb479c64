import { ArtelError, invalid, messageOf } from "../error.js";
import { authorization, send, serverUrl } from "../net/request.js";
import { abortable } from "../time.js";
import { LiveValue } from "./live.js";
import { Stream } from "./stream.js";
import type { Api, ApiOptions, Method } from "./types.js";

/** `Input` with the route unknown. */
interface Fields {
  readonly body?: unknown;
  readonly idempotencyKey?: string;
  readonly signal?: AbortSignal;
  readonly [parameter: string]: unknown;
}

const LARGEST_PAGE = 200;

export function createApi(options: ApiOptions = {}): Api {
  const base = new URL("api/v1", serverUrl(options)).href;

  async function attempt(method: Method, path: string, fields: Fields): Promise<unknown> {
    const { body, idempotencyKey, signal, ...parameters } = fields;
    const url = base + address(path, parameters);
    const headers = await authorization(options);
    const raw = body instanceof Blob || body instanceof ArrayBuffer || ArrayBuffer.isView(body);
    if (body !== undefined)
      headers.set("content-type", raw ? "application/octet-stream" : "application/json");
    if (idempotencyKey) headers.set("idempotency-key", idempotencyKey);
    const payload = raw ? (body as BodyInit) : JSON.stringify(body);
    const response = await send(options, url, {
      method: method.toUpperCase(),
      headers,
      body: payload,
      signal,
    });
    if (response.status === 204) return undefined;
    if (!response.headers.get("content-type")?.startsWith("application/json")) return response;
    return response.json().catch((cause: unknown) => {
      throw new ArtelError("unreachable", `The reply was cut short: ${messageOf(cause)}`, { cause });
    });
  }

  function call(method: Method, path: string, fields: Fields = {}): Promise<unknown> {
    return abortable(attempt(method, path, fields), fields.signal);
  }

  async function* each(path: string, fields: Fields = {}): AsyncGenerator<unknown, void> {
    let after = fields.after;
    do {
      const page = await call("get", path, { limit: LARGEST_PAGE, ...fields, after });
      const { items, next } = page as { items: unknown[]; next: string | null };
      yield* items;
      after = next;
    } while (after);
  }

  async function all(path: string, fields?: Fields): Promise<unknown[]> {
    const items: unknown[] = [];
    for await (const item of each(path, fields)) items.push(item);
    return items;
  }

  const stream = new Stream(
    (queries, signal) => call("get", "/live", { queries: queries.join(), signal }) as Promise<Response>,
  );
  const live: Api["live"] = (query, load, listener) => new LiveValue(stream, query, load, listener);
  const methods = (["get", "post", "put", "patch", "delete"] as const).map((method) => [
    method,
    (path: string, fields?: Fields) => call(method, path, fields),
  ]);
  return { ...Object.fromEntries(methods), each, all, live };
}

/** The parameters that the path does not name go in the query. */
function address(path: string, parameters: Record<string, unknown>): string {
  const rest = new Map(
    Object.entries(parameters).filter(([, value]) => value !== undefined && value !== null),
  );
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(rest.get(name) ?? "");
    // A URL drops such a segment however it is escaped, and the call would reach another route.
    if (/^\.{0,2}$/.test(value)) throw invalid(`${path} needs "${name}"`);
    rest.delete(name);
    return encodeURIComponent(value);
  });
  const query = new URLSearchParams([...rest].map(([name, value]) => [name, String(value)]));
  return rest.size > 0 ? `${filled}?${query}` : filled;
}
