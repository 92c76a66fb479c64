import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { type ArtelObject, type Change, type ObjectId, ROOT } from "../../src/index.js";

export interface Readable {
  get(id: ObjectId): ArtelObject | undefined;
  children(id: ObjectId): readonly ObjectId[];
}

/** Depth first, as the server's document route lists them. Fails unless they form a valid tree. */
export function objectsOf(file: Readable, parent = ROOT, found: ArtelObject[] = []): ArtelObject[] {
  let previous = "";
  for (const id of file.children(parent)) {
    const object = file.get(id);
    assert(object && object.parent === parent && object.position >= previous, `${id} is out of place`);
    previous = object.position;
    found.push(object);
    objectsOf(file, id, found);
  }
  return found;
}

/** A copy of a file that is fed only by change events, and that objects to a needless one. */
export class Mirror {
  private readonly objects: Map<ObjectId, ArtelObject>;
  private readonly lists = new Map<ObjectId, readonly ObjectId[]>();

  /** `others` are there too at the start: those of the library whose parent is not known. */
  constructor(
    private readonly file: Readable,
    others: readonly ObjectId[] = [],
  ) {
    const objects = [...objectsOf(file), ...others.flatMap((id) => file.get(id) ?? [])];
    this.objects = new Map(objects.map((object) => [object.id, object]));
  }

  apply({ created, changed, moved, deleted }: Change): void {
    assert(created.length + changed.length + moved.length + deleted.length > 0, "an empty event");
    for (const id of deleted) assert(this.objects.delete(id), `${id} is deleted twice`);
    for (const id of created) {
      const object = this.file.get(id);
      assert(object && !this.objects.has(id), `${id} is created twice`);
      assert(
        this.objects.has(object.parent) || !this.file.get(object.parent),
        `${id} comes before its parent`,
      );
      this.objects.set(id, object);
    }
    const [isChanged, isMoved] = [new Set(changed), new Set(moved)];
    for (const id of new Set([...changed, ...moved])) {
      const [old, now] = [this.objects.get(id), this.file.get(id)];
      assert(old && now, `${id} is unknown`);
      assert.equal(isMoved.has(id), old.parent !== now.parent || old.position !== now.position);
      assert.equal(isChanged.has(id), !isDeepStrictEqual(old.props, now.props));
      this.objects.set(id, now);
    }
  }

  /** Also checks that what has not changed has kept its identity. */
  check(): void {
    for (const { id } of objectsOf(this.file)) assert(this.objects.has(id), `${id} came with no event`);
    for (const object of this.objects.values()) {
      assert.equal(this.file.get(object.id), object, `${object.id} changed with no event`);
      const [old, now] = [this.lists.get(object.id), this.file.children(object.id)];
      assert(old === now || old?.join() !== now.join(), `the children of ${object.id} are a needless copy`);
      this.lists.set(object.id, now);
    }
    for (const id of this.lists.keys()) if (!this.objects.has(id)) this.lists.delete(id);
  }
}
