import { Changes } from "../document/change.js";
import { Document } from "../document/document.js";
import { compareIds, ROOT, readId } from "../document/id.js";
import { bytesOf } from "../document/manifest.js";
import { isIncomplete, type Operation } from "../document/operation.js";
import { run } from "../document/rules.js";
import { writeOperation } from "../document/wire.js";
import type { Entry } from "../gen/artel/storage.js";
import type { ObjectId } from "../types.js";
import type { Outbox } from "./outbox.js";
import type { Replica } from "./replica.js";
import type { Shown } from "./shown.js";

/** The pages to load: those asked for, and those that this client's edits reach into. */
export class WantedPages {
  private readonly wanted = new Set<ObjectId>();

  add(page: ObjectId): void {
    this.wanted.add(page);
  }

  addAllIfSmall({ checkpoint, document }: Replica, wholeBytes: number): void {
    if (bytesOf(checkpoint.partitions) < wholeBytes) for (const page of document.absent) this.add(page);
  }

  addLoadedOf(document: Document): void {
    for (const page of document.children(ROOT)) if (!document.isAbsent(page)) this.add(page);
  }

  /** An absent page that the operation puts something on, or deletes. */
  addReachedBy(operation: Operation, confirmed: Document): void {
    if (operation.kind === "set") return;
    const page = operation.kind === "delete" ? operation.id : operation.parent;
    if (confirmed.isAbsent(page)) this.add(page);
  }

  /** True if the entry has effects on absent pages. */
  addTouchedBy({ effects }: Entry, confirmed: Document): boolean {
    if (confirmed.absent.size === 0) return false;
    const absent = effects
      .map(({ partition }) => readId(partition?.page))
      .filter((page) => confirmed.isAbsent(page));
    for (const page of absent) this.add(page);
    return absent.length > 0;
  }

  absentFrom(document: Document): ObjectId[] {
    const found: ObjectId[] = [];
    if (document.absent.size > 0)
      for (const page of this.wanted) if (document.isAbsent(page)) found.push(page);
    return found.sort(compareIds);
  }

  /** The delete of an absent page names the page's content once that has been loaded. */
  completeDeletes(outbox: Outbox, { confirmed, view }: Shown): void {
    let isDue = false;
    for (const { incomplete } of outbox.batches) {
      for (const page of incomplete) {
        this.add(page);
        isDue ||= !confirmed.document.isAbsent(page);
      }
    }
    if (!isDue) return;
    const changes = new Changes(new Document(confirmed.document));
    for (const batch of outbox.batches.filter(({ ack }) => !ack)) {
      for (const slot of batch.slots) {
        const { id } = slot.prediction.operation;
        if (isIncomplete(slot.prediction.operation) && !confirmed.document.isAbsent(id)) {
          const seen = changes.document.descendants(id);
          slot.prediction.operation = { kind: "delete", id, seen, incomplete: false };
          slot.encoded = writeOperation(slot.prediction.operation);
          batch.revised();
        }
        run(changes, slot.prediction.operation);
      }
    }
    view.invalidate();
  }
}
