import { ArtelError, invalid, messageOf } from "../error.js";
import type { OpenOptions } from "../types.js";

/** Which server, and as whom. */
export type Caller = Pick<OpenOptions, "server" | "key" | "auth" | "fetch">;

/** Ends with a slash, so that paths resolve below it. */
export function serverUrl({ server }: Caller): URL {
  const address = String(server ?? globalThis.location?.origin ?? "");
  if (!/^https?:\/\/./i.test(address)) throw invalid(`"server" must be an http or https address`);
  return new URL(address.replace(/\/*$/, "/"));
}

/** Empty for a caller who relies on the browser's cookie. */
export async function authorization(caller: Caller): Promise<Headers> {
  try {
    const answer = caller.key ?? (await caller.auth?.());
    const credential = typeof answer === "object" ? answer.grant : answer;
    return new Headers(credential ? { authorization: `Bearer ${credential}` } : {});
  } catch (cause) {
    throw new ArtelError("auth", `The auth callback failed: ${messageOf(cause)}`, { cause });
  }
}

/** One attempt. Anything but success is thrown as an `ArtelError`. */
export async function send(caller: Caller, url: string | URL, init: RequestInit): Promise<Response> {
  const response = await (caller.fetch ?? fetch)(String(url), init).catch((error: Error) => {
    const message = `${new URL(url).origin} cannot be reached: ${messageOf(error.cause ?? error)}`;
    throw new ArtelError("unreachable", message, { cause: error });
  });
  if (response.ok) return response;
  const { status } = response;
  const problem: { code?: string; detail?: string; title?: string } | null = await response
    .json()
    .catch(() => null);
  const message = problem?.detail ?? problem?.title ?? `The server answered with status ${status}`;
  throw new ArtelError(problem?.code ?? "http", message, { status, problem: problem ?? undefined });
}
