import { createParser } from "eventsource-parser";
import { ArtelError, invalid, isDenial, messageOf } from "../error.js";
import { delayAfter } from "../net/backoff.js";
import { sleep, within } from "../time.js";

/** The server's limit for one stream. */
const MOST_QUERIES = 32;

/** The server pings after 10 quiet seconds. */
const SILENCE_MS = 15_000;

/** A stream that lasted this long was sound, so the next attempt need not wait long. */
const SOUND_MS = 5000;

export interface Watcher {
  readonly query: string;
  stale(): void;
  /** The stream cannot be opened, and is being tried again. */
  interrupted(error: ArtelError): void;
  /** Must remove the watcher. */
  denied(error: ArtelError): void;
}

export function asArtelError(cause: unknown): ArtelError {
  return cause instanceof ArtelError ? cause : new ArtelError("failed", messageOf(cause), { cause });
}

/** One stream of server-sent events for all of a client's live queries. It is open only while there are some. */
export class Stream {
  private readonly watchers = new Set<Watcher>();
  private current: { queries: readonly string[]; controller: AbortController } | undefined;
  private planned = false;

  constructor(
    private readonly open: (queries: readonly string[], signal: AbortSignal) => Promise<Response>,
  ) {}

  add(watcher: Watcher): void {
    if (!/^[\w:-]+$/.test(watcher.query)) throw invalid(`"${watcher.query}" is not a live query`);
    if (new Set([...this.queries(), watcher.query]).size > MOST_QUERIES) {
      throw invalid(`A client can watch at most ${MOST_QUERIES} different queries at once`);
    }
    this.watchers.add(watcher);
    globalThis.addEventListener?.("online", this.restart);
    globalThis.document?.addEventListener("visibilitychange", this.plan);
    this.plan();
  }

  remove(watcher: Watcher): void {
    this.watchers.delete(watcher);
    if (this.watchers.size === 0) {
      globalThis.removeEventListener?.("online", this.restart);
      globalThis.document?.removeEventListener("visibilitychange", this.plan);
    }
    this.plan();
  }

  private queries(): string[] {
    return [...new Set([...this.watchers].map(({ query }) => query))].sort();
  }

  private readonly restart = (): void => {
    this.current?.controller.abort();
    this.current = undefined;
    this.plan();
  };

  /** Queries that come and go together cost one new connection. */
  private readonly plan = (): void => {
    if (this.planned) return;
    this.planned = true;
    queueMicrotask(() => {
      this.planned = false;
      // Over HTTP/1.1 a browser has six connections for a site, which idle tabs would use up.
      const queries = globalThis.document?.hidden ? [] : this.queries();
      if (queries.join() === this.current?.queries.join()) return;
      this.current?.controller.abort();
      this.current = { queries, controller: new AbortController() };
      if (queries.length > 0) void this.run(queries, this.current.controller.signal);
    });
  };

  private async run(queries: readonly string[], signal: AbortSignal): Promise<void> {
    for (let failures = 1; !signal.aborted; failures++) {
      const began = performance.now();
      let opened = false;
      try {
        await within(SILENCE_MS, signal, async (attempt, progress) => {
          const response = await this.open(queries, attempt);
          if (!response.headers?.get("content-type")?.startsWith("text/event-stream")) {
            throw new ArtelError("http", "The answer is not a stream of events");
          }
          opened = true;
          await this.read(response, attempt, progress);
        });
      } catch (cause) {
        if (signal.aborted) return;
        const error = asArtelError(cause);
        // A stream that broke says little. The next attempt tells whether the server is gone.
        if (!opened)
          this.tell(queries, (each) => (isDenial(error) ? each.denied(error) : each.interrupted(error)));
      }
      if (opened && performance.now() - began > SOUND_MS) failures = 1;
      await sleep(delayAfter(failures), signal).catch(() => undefined);
    }
  }

  private async read(response: Response, signal: AbortSignal, progress: () => void): Promise<void> {
    const parser = createParser({
      onEvent: ({ event, data }) => {
        if (event === "stale") this.tell([data], (each) => each.stale());
        if (event !== "denied") return;
        // The server has dropped the query, so even one that is added again at once needs a new stream.
        this.restart();
        this.tell([data], (each) => each.denied(new ArtelError("denied", `There is no access to ${data}`)));
      },
    });
    const reader = response.body?.pipeThrough(new TextDecoderStream(), { signal }).getReader();
    for (let part = await reader?.read(); part?.value && !signal.aborted; part = await reader?.read()) {
      progress();
      parser.feed(part.value);
    }
  }

  private tell(queries: readonly string[], action: (watcher: Watcher) => void): void {
    for (const watcher of [...this.watchers]) if (queries.includes(watcher.query)) action(watcher);
  }
}
