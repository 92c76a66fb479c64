// The rule for delete: it takes only what its author saw, and never destroys a component.

import type { ObjectId } from "../types.js";
import type { Changes } from "./change.js";
import type { Document } from "./document.js";
import { ATTIC, ROOT } from "./id.js";
import type { Node, Point } from "./node.js";
import { COORDINATES } from "./operation.js";
import { finite, type Write } from "./value.js";

/** An unbroken chain of deleted ancestors. */
interface Gap {
  /** The highest of them. Survivors take its place. */
  readonly top: ObjectId;
  /** The sum of their `x` and `y`. */
  readonly offset: Point;
}

/** An object that its author did not see, with the gap above it, or else a component. */
type Survivor = readonly [id: ObjectId, gap: Gap | undefined];

export function deleteSeen(changes: Changes, root: Node, seen: readonly ObjectId[]): void {
  const { document } = changes;
  if (root.parent === ATTIC && root.props.type === "component") return;
  const { deleted, survivors } = sortOut(document, root.id, new Set(seen));
  const leavesAttic = changes.isInAttic(root.id);
  const lastRescued = new Map<ObjectId, ObjectId>();
  for (const [id, gap] of survivors) {
    if (gap) {
      rescue(changes, id, gap, lastRescued.get(gap.top) ?? gap.top);
      lastRescued.set(gap.top, id);
    } else {
      changes.ensureAttic(ATTIC);
      changes.relocate(document.existing(id), document.placeOnTop(ATTIC), []);
    }
  }
  for (const id of deleted.reverse()) {
    if (lastRescued.size > 0) dependOnOffset(changes, id);
    changes.remove(document.existing(id));
  }
  if (leavesAttic) changes.pruneAttic();
}

/** What goes and what must be moved out of the way, each depth first. */
function sortOut(
  document: Document,
  root: ObjectId,
  seen: ReadonlySet<ObjectId>,
): { deleted: ObjectId[]; survivors: Survivor[] } {
  const deleted: ObjectId[] = [];
  const survivors: Survivor[] = [];
  const stack: [ObjectId, Gap | undefined][] = [[root, undefined]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [id, gap] = next;
    const node = document.existing(id);
    let gapBelow: Gap | undefined;
    if (id !== root && !seen.has(id)) {
      if (gap) survivors.push([id, gap]);
    } else if (node.props.type === "component") {
      survivors.push([id, undefined]);
      continue;
    } else {
      deleted.push(id);
      const [[x, y], [dx, dy]] = [gap?.offset ?? [0, 0], node.offset];
      gapBelow = { top: gap?.top ?? id, offset: [x + dx, y + dy] };
    }
    for (const child of document.children(id).toReversed()) stack.push([child, gapBelow]);
  }
  return { deleted, survivors };
}

/** Lifts `id` across the gap to just in front of `behind`, keeping its spot on the canvas. */
function rescue(changes: Changes, id: ObjectId, gap: Gap, behind: ObjectId): void {
  const { document } = changes;
  const node = document.existing(id);
  const { parent } = document.existing(gap.top);
  const otherPage = parent === ROOT && document.visiblePages().find((page) => page.id !== gap.top);
  const place = otherPage
    ? document.placeOnTop(otherPage.id)
    : document.placeAfter({ parent, position: document.existing(behind).position });
  const props = ([0, 1] as const)
    .filter((axis) => gap.offset[axis] !== 0)
    .map((axis): Write => [COORDINATES[axis], finite(gap.offset[axis] + node.offset[axis])]);
  dependOnOffset(changes, id);
  changes.relocate(node, place, props);
}

function dependOnOffset(changes: Changes, id: ObjectId): void {
  for (const key of COORDINATES) changes.dependsOn?.(id, key);
}
