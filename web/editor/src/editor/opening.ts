import { type ArtelFile, openFile } from "@artel/client";
import { decompress } from "./zstd";

interface Opening {
  readonly id: string;
  readonly file: Promise<ArtelFile>;
  /** Gives up opening, or says that the file is no longer shown. */
  readonly leaving: AbortController;
}

/** How long the rest of the app gives way to a file's first view. */
const HEAD_START_MS = 3000;

let early: Opening | undefined;
let endHeadStart: (() => void) | undefined;
let headStart: Promise<void> = Promise.resolve();

/** For work that would take the link or the main thread from the first view of the file in the address. */
export function afterFirstView(): Promise<void> {
  return headStart;
}

export function firstViewShown(): void {
  endHeadStart?.();
}

/** Starts on the file in the address, so that its page downloads while the rest of the app loads. */
export function openEarly(): void {
  const id = /^\/files\/(\w+)$/.exec(location.pathname)?.[1];
  early = id ? startOpening(id) : undefined;
  if (!early) return;
  headStart = new Promise((resolve) => {
    endHeadStart = resolve;
    setTimeout(resolve, HEAD_START_MS);
  });
  // Nobody is there to hear of a failure yet, and whoever comes may have signed in since.
  early.file.catch(() => {
    early = undefined;
    endHeadStart?.();
  });
}

export function startOpening(id: string): Opening {
  const started = early;
  early = undefined;
  if (started?.id === id) return started;
  started?.file.then((file) => file.close()).catch(() => undefined);
  const leaving = new AbortController();
  const page = new URLSearchParams(location.search).get("page") ?? undefined;
  return { id, leaving, file: openFile({ file: id, page, decompress, signal: leaving.signal }) };
}
