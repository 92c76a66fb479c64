import { Document } from "../document/document.js";
import type { Operation } from "../document/operation.js";
import { addReferences } from "../document/reference.js";
import type { Welcome } from "../gen/artel/socket.js";
import type { Entry } from "../gen/artel/storage.js";
import type { ObjectId } from "../types.js";
import { Library } from "./library.js";
import type { Outbox } from "./outbox.js";
import type { PageContent, Replica } from "./replica.js";
import { View } from "./view.js";

/** The confirmed document, the outbox, the library and the view, kept in step. */
export class Shown {
  readonly view: View;
  readonly library: Library;

  constructor(
    public confirmed: Replica,
    private readonly outbox: Outbox,
  ) {
    this.view = new View(confirmed.document, () => outbox.unsequenced());
    this.library = new Library(confirmed, this.view.readOnly);
    this.noteOutbox();
  }

  /** The components that an unsaved operation refers to are wanted like any others. */
  note(operation: Operation): void {
    if (operation.kind === "delete") return;
    const writes = operation.kind === "set" ? [[operation.key, operation.value] as const] : operation.props;
    addReferences(this.confirmed.references, writes);
  }

  noteOutbox(): void {
    for (const { operation } of this.outbox.unsequenced()) this.note(operation);
  }

  /** Throws, and changes nothing, if the entry does not fit the document. */
  apply(entry: Entry): void {
    const { confirmed, outbox, view } = this;
    const { present, deferred } = confirmed.accept(entry);
    const batch = outbox.find(entry.session, entry.batch);
    if (deferred.length > 0) this.library.follow(deferred);
    if (!batch) {
      view.applyRemote(present);
      return;
    }
    const isOldest = batch === outbox.batches.find(({ ack }) => !ack);
    const asPredicted = batch.answer(entry.refusals) && isOldest && deferred.length === 0;
    // Replaying the batch on the document that the owner ran it on gives the inverse of what really happened.
    const canBeUndone = batch.slots.some(({ step }) => step?.live);
    batch.ack = {
      seq: entry.seq,
      inverse: canBeUndone ? batch.replay(new Document(confirmed.document)) : [],
    };
    view.applyPredicted(present);
    // With nothing left to replay, dropping the layer is cheap, and leaves only the owner's word.
    if (!asPredicted || outbox.batches.every(({ ack }) => ack)) view.invalidate();
  }

  addPage(page: ObjectId, content: PageContent): void {
    const { readOnly } = this.view;
    try {
      this.confirmed.addPage(page, content, () => readOnly.handOver(content.document));
    } finally {
      readOnly.remove(content.document);
    }
    this.library.dropLoaded();
    this.view.invalidate();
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
      this.library.startOver(reloaded);
      this.confirmed = reloaded;
      this.view.replaceConfirmed(reloaded.document);
      this.library.dropLoaded();
    }
  }
}
