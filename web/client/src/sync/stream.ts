import type { Document } from "../document/document.js";
import type { Frame, Welcome } from "../gen/artel/socket.js";
import type { Entry } from "../gen/artel/storage.js";
import { type Replica, START } from "./replica.js";

/** A reloaded file, which is not shown until it has reached the welcome's head. */
export interface Staged extends Replica {
  /** Those applied since the checkpoint. */
  readonly entries: Entry[];
}

/** One connection's ordered stream of entries, from its welcome on. */
export class Stream {
  /** The client has reached the welcome's head, so it knows which batches to send again. */
  caughtUp = false;
  /** Where entries are applied. */
  target: "confirmed" | "awaited-checkpoint" | Staged;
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
    this.target = welcome.checkpoint ? "awaited-checkpoint" : "confirmed";
    this.head = welcome.head?.seq ?? 0;
    this.saved = welcome.saved;
    this.storageFailing = welcome.storageFailing;
    this.awaitsBacklog = start < this.head;
    this.nextLive = this.head + 1;
  }

  stage(document: Document): void {
    if (this.target !== "awaited-checkpoint") return;
    this.target = { document, mark: this.welcome.checkpoint?.mark ?? START, entries: [] };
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
    return true;
  }
}
