import type { Document } from "../document/document.js";
import type { Frame, Welcome } from "../gen/artel/socket.js";
import type { Entry, Manifest } from "../gen/artel/storage.js";
import { Replica } from "./replica.js";

/** One connection's ordered stream of entries, from its welcome on. */
export class Stream {
  /** The client has reached the welcome's head, so it knows which batches to send again. */
  caughtUp = false;
  /** Entries are applied to `staged`, or wait for it, instead of going to the confirmed document. */
  reloading: boolean;
  /** The reloaded file. It is not shown until it is at the welcome's head and has the wanted pages. */
  staged: Replica | undefined;
  /** Those applied to it. */
  readonly stagedEntries: Entry[] = [];
  /** The latest. */
  checkpoint: Manifest | undefined;
  readonly head: number;
  readonly waiting = new Map<number, Entry>();
  saved: number;
  storageFailing: boolean;
  awaitsBacklog: boolean;
  awaitsBlob = false;
  /** The entry that the next frame must begin with. */
  private nextLive: number;

  constructor(
    readonly welcome: Welcome,
    start: number,
  ) {
    this.reloading = welcome.reload;
    this.checkpoint = welcome.checkpoint;
    this.head = welcome.head?.seq ?? 0;
    this.saved = welcome.saved;
    this.storageFailing = welcome.storageFailing;
    this.awaitsBacklog = start < this.head;
    this.nextLive = this.head + 1;
  }

  stage(pages: Document): void {
    const { checkpoint } = this.welcome;
    if (this.reloading && checkpoint) this.staged ??= new Replica(checkpoint, pages);
  }

  /** False if the frame is another owner's, or leaves a gap. */
  takeFrame(frame: Frame): boolean {
    if (frame.lock !== this.welcome.lock) return false;
    for (const entry of frame.entries) {
      if (entry.seq > this.nextLive) return false;
      if (entry.seq === this.nextLive) this.waiting.set(this.nextLive++, entry);
    }
    this.saved = Math.max(this.saved, frame.saved);
    this.storageFailing = frame.storageFailing;
    this.checkpoint = frame.checkpoint ?? this.checkpoint;
    return true;
  }
}
