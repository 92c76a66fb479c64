import type { Move, Page } from "../workload";

/** A client's copy of the whole file. */
export interface Replica {
  /** Turns the updates into messages for this very copy. It is not timed. */
  address?(updates: Uint8Array[]): Uint8Array[];
  apply(update: Uint8Array): void;
  read(page: number): Iterable<object>;
}

/** `folder` is the library's own, and lasts from one stage to the next. */
export interface Library {
  /** Its nodes' properties leave out their parent and position. */
  hasTree?: boolean;
  /** Returns the size of what is stored, compressed, and the updates that make the moves. */
  store(
    folder: string,
    pages: Page[],
    moves: Move[],
  ): Promise<{ bytes: number; updates: Iterable<Uint8Array> }>;
  load(folder: string): Promise<Replica>;
}
