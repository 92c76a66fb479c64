import { Document } from "../document/document.js";
import type { Effect } from "../document/operation.js";
import { readEffect } from "../document/wire.js";
import type { Welcome } from "../gen/artel/socket.js";
import type { Entry, Mark } from "../gen/artel/storage.js";
import type { Outbox } from "./outbox.js";
import { View } from "./view.js";

export const START: Mark = { lock: 0, seq: 0 };

/** The file at a point in its history. */
export interface Replica {
  readonly document: Document;
  mark: Mark;
}

/** Throws, and changes nothing, if the entry does not fit the document. */
export function applyEntry(replica: Replica, entry: Entry): void {
  replica.document.apply(checkedEffects(replica.document, entry));
  replica.mark = { lock: entry.lock, seq: entry.seq };
}

function checkedEffects(document: Document, entry: Entry): Effect[] {
  const effects = entry.effects.map(readEffect);
  document.checkEffects(effects);
  return effects;
}

/** The confirmed document, the outbox and the view, kept in step. */
export class Shown {
  readonly view: View;

  constructor(
    public confirmed: Replica,
    private readonly outbox: Outbox,
  ) {
    this.view = new View(confirmed.document, () => outbox.unsequenced());
  }

  /** Throws, and changes nothing, if the entry does not fit the document. */
  apply(entry: Entry): void {
    const { confirmed, outbox, view } = this;
    const effects = checkedEffects(confirmed.document, entry);
    confirmed.mark = { lock: entry.lock, seq: entry.seq };
    const batch = outbox.find(entry.session, entry.batch);
    if (!batch) {
      view.applyRemote(effects);
      return;
    }
    const isOldest = batch === outbox.batches.find(({ ack }) => !ack);
    const asPredicted = batch.answer(entry.refusals) && isOldest;
    // Replaying the batch on the document that the owner ran it on gives the inverse of what really happened.
    const canBeUndone = batch.slots.some(({ step }) => step?.live);
    batch.ack = {
      seq: entry.seq,
      inverse: canBeUndone ? batch.replay(new Document(confirmed.document)) : [],
    };
    view.applyPredicted(effects);
    // With nothing left to replay, dropping the layer is cheap, and leaves only the owner's word.
    if (!asPredicted || outbox.batches.every(({ ack }) => ack)) view.invalidate();
  }

  /**
   * A welcome tells of batches whose entries this client has not applied to the confirmed document:
   * those behind a checkpoint, and adopted ones. Their inverse is the one that was predicted.
   */
  reachHead(session: number, welcome: Welcome, reloaded: Replica | undefined): void {
    const predicted = new Document(this.confirmed.document);
    for (const batch of this.outbox.batches) {
      const earlier = batch.ack;
      if (earlier && !reloaded) continue;
      batch.ack = undefined;
      if (batch.session !== session || !batch.sealed || batch.number > welcome.lastBatch) continue;
      batch.answer(welcome.refused.find((refused) => refused.batch === batch.number)?.refusals ?? []);
      batch.ack = { seq: welcome.head?.seq ?? 0, inverse: earlier?.inverse ?? batch.replay(predicted) };
      this.view.invalidate();
    }
    if (reloaded && reloaded !== this.confirmed) {
      this.confirmed = reloaded;
      this.view.replaceConfirmed(reloaded.document);
    }
  }
}
