import { Changes } from "../document/change.js";
import type { Document } from "../document/document.js";
import { isIncomplete, type Operation } from "../document/operation.js";
import { readReason, refusal } from "../document/reason.js";
import { run } from "../document/rules.js";
import * as wire from "../gen/artel/document.js";
import type { Submit } from "../gen/artel/socket.js";
import type { ObjectId, Refusal, RefusalReason } from "../types.js";
import type { Step } from "./history.js";
import type { Prediction } from "./view.js";

/** A batch as it is kept across restarts. */
export interface StoredBatch {
  readonly session: number;
  readonly number: number;
  readonly edits: number;
  /** An encoded `Operations` message. */
  readonly operations: Uint8Array;
}

/** An operation's place in its batch. A later set of the same step takes it over. */
export interface Slot {
  prediction: Prediction;
  encoded: wire.Operation;
  /** `undefined` in a batch that another client left behind. */
  readonly step: Step | undefined;
  /** A set of a later step. This one is then not sent, but undo needs the value in between. */
  supersededBy: Slot | undefined;
  /** The owner's answer. */
  refused: RefusalReason | undefined;
}

export type StepInverse = readonly [step: Step, operation: Operation];

/** The batch is part of the confirmed document. */
export interface Ack {
  /** Its entry, or a later one. */
  readonly seq: number;
  readonly inverse: readonly StepInverse[];
}

export class Batch {
  slots: Slot[] = [];
  edits = 0;
  /** Counts the changes to its operations. */
  revision = 0;
  /** The pages that it deletes, and whose content it does not name yet. It cannot be sent until it does. */
  incomplete: ObjectId[] = [];
  weight = 0;
  /** It may have been sent, so it never changes. */
  sealed = false;
  /** Sent on the present connection. */
  inFlight = false;
  upload: "running" | Submit["body"];
  ack: Ack | undefined;
  saved = false;

  constructor(
    readonly session: number,
    readonly number: number,
  ) {}

  /** To be called when operations have been taken out or altered. */
  revised(): void {
    this.revision++;
    this.incomplete = incompleteIn(this.slots);
  }

  /** The operations that go to the owner. */
  sent(): Slot[] {
    return this.slots.filter((slot) => !slot.supersededBy);
  }

  operations(): wire.Operations {
    return { list: this.sent().map((slot) => slot.encoded) };
  }

  stored(): StoredBatch {
    const { session, number, edits } = this;
    return { session, number, edits, operations: wire.Operations.encode(this.operations()).finish() };
  }

  /** Notes the owner's answer, and tells whether it is the one that the view predicted. */
  answer(refusals: readonly wire.Refusal[]): boolean {
    const sent = this.sent();
    for (const slot of sent) slot.refused = undefined;
    for (const { first, count, reason } of refusals) {
      for (const slot of sent.slice(first, first + count)) slot.refused = readReason(reason);
    }
    for (const slot of this.slots) slot.prediction.settled = true;
    return sent.every((slot) => slot.prediction.applied === !slot.refused);
  }

  /** Runs what was not refused on `document`, and returns the inverse with the step of each part. */
  replay(document: Document): StepInverse[] {
    const found: StepInverse[] = [];
    for (const { prediction, step, refused } of this.slots) {
      if (refused) continue;
      const inverse = step?.live ? [] : undefined;
      run(new Changes(document, inverse), prediction.operation);
      if (step) for (const operation of inverse ?? []) found.push([step, operation]);
    }
    return found;
  }
}

export function incompleteIn(slots: readonly Slot[]): ObjectId[] {
  return slots
    .filter((slot) => isIncomplete(slot.prediction.operation))
    .map((slot) => slot.prediction.operation.id);
}

/** A set that was superseded shares the fate of the one that was sent for it. */
export function refusalsOf(slots: readonly Slot[]): Refusal[] {
  return slots.flatMap((first) => {
    let slot = first;
    while (slot.supersededBy) slot = slot.supersededBy;
    return slot.refused ? [refusal(slot.prediction.operation.id, slot.refused)] : [];
  });
}
