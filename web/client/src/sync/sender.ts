import { Operations } from "../gen/artel/document.js";
import type { Batch } from "./batch.js";
import type { Output } from "./client.js";
import type { ClientConfig } from "./config.js";
import type { Outbox } from "./outbox.js";

/** Decides which batches go out, and when. */
export class Sender {
  /** True of a batch that must wait for something outside the state machine, and so must those behind it. */
  isHeld: (batch: Batch) => boolean = () => false;
  private nextSendAt = 0;

  constructor(
    private readonly outbox: Outbox,
    private readonly config: ClientConfig,
    private readonly outputs: Output[],
  ) {}

  /** `hash` is `undefined` if the server refused the upload as too large. */
  uploaded(batch: Batch, hash: Uint8Array | undefined): void {
    batch.upload = hash ? { $case: "blob", value: hash } : { $case: "tooLarge", value: batch.sent().length };
  }

  /** The upload is asked for again when its batch is next due. */
  uploadDropped(batch: Batch): void {
    batch.upload = undefined;
  }

  /** Returns when the next batch is due, if only time holds it back. */
  send(session: number, inlineBytes: number, nowMs: number): number | undefined {
    const { windowBatches, windowWeight, sendIntervalMs } = this.config;
    let weight = 0;
    for (let index = 0; index < windowBatches; index++) {
      const batch = this.outbox.batches[index];
      if (batch?.session !== session) break;
      weight += batch.weight;
      if (batch.inFlight || batch.ack) continue;
      if (batch.incomplete.length > 0 || (index > 0 && weight > windowWeight) || this.isHeld(batch)) break;
      if (!batch.sealed) {
        if (nowMs < this.nextSendAt) return this.nextSendAt;
        this.nextSendAt = nowMs + sendIntervalMs;
        batch.sealed = true;
      }
      if (batch.upload === "running") break;
      const body = batch.upload ?? { $case: "operations", value: batch.operations() };
      const operations = body.$case === "operations" && Operations.encode(body.value).finish();
      if (operations && operations.length > inlineBytes) {
        batch.upload = "running";
        this.outputs.push({ kind: "upload", batch, operations });
        break;
      }
      batch.inFlight = true;
      const value = { batch: batch.number, confirmed: this.outbox.oldestUnsaved(session) - 1, body };
      this.outputs.push({ kind: "send", message: { kind: { $case: "submit", value } } });
    }
    return undefined;
  }
}
