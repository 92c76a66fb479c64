import { type ArtelFile, openFile } from "@artel/client";
import { addressedFile, addressedPage, fetchOrTakeEarly, firstViewShown } from "../headStart";
import { decompress } from "./zstd";

interface Opening {
  readonly id: string;
  readonly file: Promise<ArtelFile>;
  /** Gives up opening, or says that the file is no longer shown. */
  readonly leaving: AbortController;
}

/** The file in the address, whose page downloads while the rest of the app loads. */
let early = openEarly();

function openEarly(): Opening | undefined {
  const id = addressedFile();
  const opening = id ? open(id) : undefined;
  // Nobody is there to hear of a failure yet, and whoever comes may have signed in since.
  opening?.file.catch(() => {
    early = undefined;
    firstViewShown();
  });
  return opening;
}

export function startOpening(id: string): Opening {
  const started = early;
  early = undefined;
  if (started?.id === id) return started;
  started?.file.then((file) => file.close()).catch(() => undefined);
  return open(id);
}

function open(id: string): Opening {
  const leaving = new AbortController();
  const { signal } = leaving;
  return {
    id,
    leaving,
    file: openFile({ file: id, page: addressedPage(), decompress, fetch: fetchOrTakeEarly, signal }),
  };
}
