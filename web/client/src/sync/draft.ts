import type { Document } from "../document/document.js";
import { ROOT } from "../document/id.js";
import {
  COORDINATES,
  isCoordinate,
  type Operation,
  type WantedPlace,
  written,
} from "../document/operation.js";
import { finite, type Write } from "../document/value.js";
import type { ObjectId } from "../types.js";
import type { Prediction, View } from "./view.js";

/**
 * One edit in the making. It turns what a person does into operations, with the guards that the
 * conflict rules need. Each shows in the view at once, so the next can build on it.
 */
export class Draft {
  /** An operation is sent even if the view refused it: the owner decides, and tells its author. */
  readonly predictions: Prediction[] = [];

  constructor(
    private readonly view: View,
    private readonly nextId: () => ObjectId,
  ) {}

  /** `index` is the place among the siblings, in front of all if `undefined`. */
  create(parent: ObjectId, props: readonly Write[], index: number | undefined): ObjectId {
    const { document } = this.view;
    const id = this.nextId();
    // Directly on a page, the object's own coordinates serve on any other page too.
    const page = document.pageOf(parent);
    const origin = document.originOf(parent);
    const onPage = (axis: 0 | 1): number => {
      const own = written(props, COORDINATES[axis]);
      return finite(origin[axis] + (typeof own === "number" ? own : 0));
    };
    const fallback = page === undefined ? undefined : { page, x: onPage(0), y: onPage(1) };
    this.run({ kind: "create", id, ...place(document, id, parent, index), props, fallback });
    return id;
  }

  set(id: ObjectId, props: readonly Write[]): void {
    for (const [key, value] of props) {
      const parent = isCoordinate(key) ? this.view.document.get(id)?.parent : undefined;
      this.run({ kind: "set", id, key, value, parent, expect: undefined });
    }
  }

  /** Under a new parent the object keeps its spot on the canvas, unless `given` names another. */
  move(id: ObjectId, parent: ObjectId, index: number | undefined, given: readonly Write[]): void {
    const { document } = this.view;
    const from = document.get(id)?.parent === parent ? parent : undefined;
    const props = [...given];
    if (from === undefined && document.get(id)) {
      const [spot, origin] = [document.originOf(id), document.originOf(parent)];
      for (const axis of [0, 1] as const) {
        const key = COORDINATES[axis];
        if (given.every((write) => write[0] !== key)) props.push([key, finite(spot[axis] - origin[axis])]);
      }
    }
    this.run({ kind: "move", id, ...place(document, id, parent, index), props, from });
  }

  delete(id: ObjectId): void {
    const { document } = this.view;
    this.run({ kind: "delete", id, seen: document.descendants(id), incomplete: document.isAbsent(id) });
  }

  run(operation: Operation): void {
    this.predictions.push(this.view.predict(operation));
  }
}

/** Where the siblings are not known, the owner finds the position. */
function place(document: Document, id: ObjectId, parent: ObjectId, index: number | undefined): WantedPlace {
  const isKnown = parent === ROOT || (document.get(parent) && !document.isAbsent(parent));
  return isKnown
    ? document.placeAt(parent, index, id)
    : { parent, position: "", index: index && Math.min(index, 2 ** 32 - 1) };
}
