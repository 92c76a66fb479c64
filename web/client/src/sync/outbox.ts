import { isIncomplete, type Operation } from "../document/operation.js";
import { sameValue } from "../document/value.js";
import { readOperation, writeOperation } from "../document/wire.js";
import * as wire from "../gen/artel/document.js";
import { Batch, incompleteIn, type Slot, type StoredBatch } from "./batch.js";
import { type Step, setKey } from "./history.js";
import type { Prediction } from "./view.js";

/** Where one edit's operations went. */
export interface Receipt {
  readonly batch: Batch;
  readonly slots: readonly Slot[];
}

/** The batches that are not known to be saved, and how edits are packed into them. */
export class Outbox {
  batches: Batch[] = [];
  /** The number of this client's own latest batch. */
  private lastNumber = 0;
  /** The last batch's sets that a later one may replace. */
  private readonly replaceable = new Map<string, Slot>();

  constructor(
    private readonly session: number,
    private readonly batchWeight: number,
  ) {}

  /** An edit is never split, and a heavy one gets a batch to itself, so that its refusal costs no other. */
  push(step: Step, predictions: readonly Prediction[]): Receipt {
    const edit = predictions.map((prediction) =>
      slotFor(prediction, writeOperation(prediction.operation), step),
    );
    let batch = this.batches.at(-1);
    if (!batch || batch.sealed || batch.weight + weightOfAll(edit) > this.batchWeight) {
      batch = new Batch(this.session, ++this.lastNumber);
      this.batches.push(batch);
      this.replaceable.clear();
    }
    batch.edits++;
    batch.revision++;
    batch.incomplete.push(...incompleteIn(edit));
    const slots: Slot[] = [];
    for (const slot of edit) slots.push(this.place(batch, slot));
    return { batch, slots };
  }

  /** Takes the step's incomplete deletes out, and returns them. They have no inverse, but have not been sent. */
  withdrawIncomplete(step: Step): Operation[] {
    const withdrawn: Operation[] = [];
    for (const batch of this.batches.filter(({ incomplete }) => incomplete.length > 0)) {
      const isOne = (slot: Slot): boolean => slot.step === step && isIncomplete(slot.prediction.operation);
      withdrawn.push(...batch.slots.filter(isOne).map((slot) => slot.prediction.operation));
      batch.slots = batch.slots.filter((slot) => !isOne(slot));
      batch.revised();
    }
    if (withdrawn.length > 0) this.replaceable.clear();
    return withdrawn;
  }

  /** Adds to the step the inverse of what it has here, as acknowledged or else as last predicted. */
  recordInverse(step: Step): void {
    for (const { ack, slots } of this.batches) {
      for (const [owner, operation] of ack?.inverse ?? []) if (owner === step) step.record(operation);
      for (const slot of ack ? [] : slots) {
        if (slot.step === step) for (const operation of slot.prediction.inverse) step.record(operation);
      }
    }
  }

  remove(which: (batch: Batch) => boolean): Batch[] {
    const removed = this.batches.filter(which);
    if (removed.length > 0) this.batches = this.batches.filter((batch) => !which(batch));
    return removed;
  }

  find(session: number, number: number): Batch | undefined {
    return this.batches.find((batch) => batch.session === session && batch.number === number);
  }

  oldestUnsaved(session: number): number {
    const next = session === this.session ? this.lastNumber + 1 : 0;
    return this.batches.find((batch) => batch.session === session)?.number ?? next;
  }

  /** Superseded sets are among them: they change no outcome, and their inverses are needed. */
  *unsequenced(): Iterable<Prediction> {
    for (const batch of this.batches) {
      if (!batch.ack) for (const slot of batch.slots) yield slot.prediction;
    }
  }

  private place(batch: Batch, slot: Slot): Slot {
    const { operation, applied } = slot.prediction;
    batch.weight += weightOf(slot.encoded);
    // Hiding a page depends on the other pages, so its order matters as a structural operation's does.
    if (applied && operation.kind === "set" && !operation.expect && operation.key !== "hidden") {
      const key = setKey(operation);
      const earlier = this.replaceable.get(key);
      if (earlier && earlier.step === slot.step) {
        batch.weight -= weightOf(earlier.encoded);
        slot.prediction.inverse = joinInverses(earlier.prediction.inverse, slot.prediction.inverse);
        earlier.prediction = slot.prediction;
        earlier.encoded = slot.encoded;
        return earlier;
      }
      if (earlier) earlier.supersededBy = slot;
      this.replaceable.set(key, slot);
    } else if (this.replaceable.size > 0) {
      this.replaceable.clear();
    }
    batch.slots.push(slot);
    return slot;
  }
}

/** Throws if it cannot be read. */
export function readBatch({ session, number, edits, operations }: StoredBatch): Batch {
  const batch = new Batch(session, number);
  for (const encoded of wire.Operations.decode(operations).list) {
    const prediction = { operation: readOperation(encoded), applied: false, inverse: [], settled: false };
    batch.slots.push(slotFor(prediction, encoded, undefined));
  }
  batch.edits = edits;
  batch.weight = weightOfAll(batch.slots);
  batch.incomplete = incompleteIn(batch.slots);
  batch.sealed = true;
  return batch;
}

function slotFor(prediction: Prediction, encoded: wire.Operation, step: Step | undefined): Slot {
  return { prediction, encoded, step, supersededBy: undefined, refused: undefined };
}

/** The inverse of two sets of one property in a row. A set that changed nothing has none. */
function joinInverses(earlier: Operation[], later: Operation[]): Operation[] {
  const [[first], [second]] = [earlier, later];
  if (first?.kind !== "set") return later;
  if (second?.kind !== "set") return earlier;
  return sameValue(first.value, second.expect?.value) ? [] : [{ ...first, expect: second.expect }];
}

function weightOfAll(slots: readonly Slot[]): number {
  return slots.reduce((sum, slot) => sum + weightOf(slot.encoded), 0);
}

/** Roughly the encoded size, without the cost of encoding. */
function weightOf({ kind }: wire.Operation): number {
  if (kind?.$case === "set") return 32 + kind.value.value.length + (kind.value.expect?.length ?? 0);
  if (kind?.$case === "delete") return 32 + 10 * kind.value.seen.length;
  const props = kind?.$case === "create" || kind?.$case === "move" ? kind.value.props : [];
  return props.reduce((sum, prop) => sum + 16 + prop.value.length, 32);
}
