import type { ObjectId } from "../types.js";
import type { Document } from "./document.js";
import { ATTIC, ROOT } from "./id.js";
import { ofInsert, ofRelocate, ofRemove, ofWrite } from "./inverse.js";
import type { Node } from "./node.js";
import type { Operation, Place } from "./operation.js";
import type { Write } from "./value.js";

/** Fixed, so that the attic is the same each time it comes back, and high, so that it is the last page. */
const ATTIC_PLACE: Place = { parent: ROOT, position: "~~~~~~~~" };

const ATTIC_PROPS: readonly Write[] = [
  ["hidden", true],
  ["name", "Deleted components"],
  ["type", "page"],
];

/** The four changes that the rules are made of. */
export class Changes {
  constructor(
    readonly document: Document,
    /** If given, collects the operations that take the changes back when run last to first. */
    private readonly inverse?: Operation[],
    /** Told of the values that the outcome depends on, other than a page's `hidden`. */
    readonly dependsOn?: (id: ObjectId, key: string) => void,
  ) {}

  write(node: Node, write: Write): void {
    this.inverse?.push(...ofWrite(node, write));
    this.document.update(node.id, undefined, [write]);
  }

  insert(id: ObjectId, place: Place, props: readonly Write[]): void {
    this.inverse?.push(ofInsert(id));
    this.document.insert(id, place, props);
  }

  remove(node: Node): void {
    this.inverse?.push(ofRemove(this.document, node));
    this.document.remove(node.id);
  }

  relocate(node: Node, place: Place, props: readonly Write[]): void {
    if (this.inverse) {
      for (const operation of ofRelocate(node, place.parent, props)) this.inverse.push(operation);
    }
    this.document.update(node.id, place, props);
  }

  /** Makes the attic if it is about to be the `parent` of something. */
  ensureAttic(parent: ObjectId): void {
    if (parent === ATTIC && !this.document.get(ATTIC)) {
      this.document.insert(ATTIC, this.document.freePlace(ATTIC_PLACE, ATTIC), ATTIC_PROPS);
    }
  }

  isInAttic(id: ObjectId): boolean {
    return this.document.get(ATTIC) !== undefined && this.document.pageOf(id) === ATTIC;
  }

  /** An empty attic would make a document differ from itself after a delete and its undo. */
  pruneAttic(): void {
    const { document } = this;
    if (!document.isAbsent(ATTIC) && document.children(ATTIC).length === 0) document.remove(ATTIC);
  }
}
