import { ROOT } from "./document/id.js";
import { ArtelError } from "./error.js";
import type { OpenFile } from "./file.js";
import { isLoadError } from "./net/link.js";
import type { Client } from "./sync/client.js";
import { deferred, within } from "./time.js";
import type { ObjectId } from "./types.js";

/** With no copy of the file to fall back on. The waits between them add up to about 5 s. */
export const OPEN_ATTEMPTS = 6;

/** How long each step waits for the server before the cached file is shown instead. */
export const CACHED_WAIT_MS = 2000;

/** Decides when a file that is being opened is usable, and when it is not going to be. */
export class Arrival {
  /** The file is up to date, or it is clear that the server cannot make it so for now. */
  private readonly settled = deferred<void>();
  private isSettled = false;

  constructor(
    private readonly client: Client,
    private readonly isCached: boolean,
  ) {
    const done = (): void => {
      this.isSettled = true;
    };
    this.settled.promise.then(done, done);
  }

  /** To be called whenever anything may have changed. */
  check({ link, content }: OpenFile): void {
    const { client, settled } = this;
    if (this.isSettled) return;
    const loadError = link.loadError ?? [...content.errors.values()].find(isLoadError);
    if (link.status === "online") settled.resolve();
    else if (link.status === "revoked") settled.reject(link.halt);
    else if (client.view && (link.status === "offline" || !this.isCached)) settled.resolve();
    else if (client.view) return;
    else if (loadError || link.failures >= OPEN_ATTEMPTS) settled.reject(loadError ?? link.lastError);
  }

  async wait(file: OpenFile, asked: ObjectId | undefined, signal: AbortSignal | undefined): Promise<void> {
    const firstPage = (): ObjectId | undefined =>
      asked !== undefined && file.get(asked)?.parent === ROOT ? asked : file.pages[0]?.id;
    // The cached page is decoded while the client catches up.
    const early = this.client.view && firstPage();
    if (early) this.client.wantPage(early);
    file.link.pumpSoon();
    if (!this.isCached) await this.settled.promise;
    else await within(CACHED_WAIT_MS, signal, () => this.settled.promise).catch(ignore("timeout"));

    const first = firstPage();
    const pages = new Set([first, ...this.client.awaitedPages]);
    const loading = Promise.all(
      [...pages].map((page) => file.content.request({ page, partly: true }).catch(ignore("missing"))),
    );
    // Offline, the pages that are cached are worth opening the file for.
    await (this.isCached ? loading.catch(ignore("unreachable", "timeout")) : loading);
  }
}

function ignore(...codes: string[]): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof ArtelError && codes.includes(error.code))) throw error;
  };
}
