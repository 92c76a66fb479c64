import { type ArtelFile, openFile } from "@artel/client";
import { decompress } from "./zstd";

interface Opening {
  readonly id: string;
  readonly file: Promise<ArtelFile>;
  /** Gives up opening, or says that the file is no longer shown. */
  readonly leaving: AbortController;
}

let early: Opening | undefined;

/** Starts on the file in the address, so that its page downloads while the rest of the app loads. */
export function openEarly(): void {
  const id = /^\/files\/(\w+)$/.exec(location.pathname)?.[1];
  early = id ? startOpening(id) : undefined;
  // Nobody is there to hear of a failure yet, and whoever comes may have signed in since.
  early?.file.catch(() => {
    early = undefined;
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
