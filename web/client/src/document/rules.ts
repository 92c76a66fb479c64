// Predicts what the owner will make of an operation, limits apart: only the owner knows those in force.
// Each rule makes all its checks first, so a refused operation leaves no trace.

import type { ObjectId, RefusalReason } from "../types.js";
import type { Changes } from "./change.js";
import { deleteSeen } from "./delete.js";
import type { Document } from "./document.js";
import { ATTIC, ROOT } from "./id.js";
import type { Node } from "./node.js";
import {
  type CreateOperation,
  isCoordinate,
  type MoveOperation,
  type Operation,
  type Place,
  type SetOperation,
  written,
} from "./operation.js";
import { FORBIDDEN_KEY, finite, sameValue, type Write } from "./value.js";

/** `undefined` if the operation took effect. */
type Refused = RefusalReason | undefined;

export function run(changes: Changes, operation: Operation): Refused {
  if (operation.kind === "create") return create(changes, operation);
  const node = changes.document.get(operation.id);
  if (!node) return "missing";
  if (node.id === ATTIC) return "fixed";
  if (operation.kind === "set") return set(changes, node, operation);
  if (operation.kind === "move") return move(changes, node, operation);
  if (isLastPage(changes.document, node)) return "last-page";
  deleteSeen(changes, node, operation.seen);
  return undefined;
}

function set(changes: Changes, node: Node, { key, value, parent, expect }: SetOperation): Refused {
  if (parent !== undefined && parent !== node.parent) return "parent-changed";
  const write: Write = [key, value];
  const refused = checkWrite(changes.document, node, write);
  if (refused) return refused;
  if (expect) {
    changes.dependsOn?.(node.id, key);
    if (!sameValue(expect.value, node.get(key))) return "value-changed";
  }
  changes.write(node, write);
  return undefined;
}

function create(changes: Changes, operation: CreateOperation): Refused {
  const { document } = changes;
  const { id, parent, props, fallback } = operation;
  if (id === ROOT || id === ATTIC) return "invalid";
  if (document.get(id)) return "exists";
  if (props.some((write) => write[1] === undefined || isMalformed(write))) return "invalid";
  if ((written(props, "type") === "page") !== (parent === ROOT)) return "misplaced";
  if (canBeParent(document, parent)) {
    changes.ensureAttic(parent);
    changes.insert(id, placeFor(document, operation), props);
    return undefined;
  }

  const named = fallback && document.get(fallback.page);
  const page = named?.parent === ROOT ? named : document.visiblePages()[0];
  if (!page) return "parent-missing";
  const spot = fallback ? Object.entries({ x: finite(fallback.x), y: finite(fallback.y) }) : [];
  changes.insert(id, document.placeOnTop(page.id), [...props, ...spot]);
  return undefined;
}

function move(changes: Changes, node: Node, operation: MoveOperation): Refused {
  const { document } = changes;
  const { id, parent, props, from } = operation;
  if (from !== undefined && from !== node.parent) return "parent-changed";
  for (const write of props) {
    const refused = checkWrite(document, node, write);
    if (refused) return refused;
  }
  if ((node.parent === ROOT) !== (parent === ROOT)) return "misplaced";
  if (!canBeParent(document, parent)) return "parent-missing";
  if (document.ancestry(parent).includes(node)) return "cycle";
  const leavesAttic = changes.isInAttic(id);
  changes.ensureAttic(parent);
  changes.relocate(node, placeFor(document, operation), props);
  if (leavesAttic) changes.pruneAttic();
  return undefined;
}

function placeFor(
  document: Document,
  { id, parent, position, index }: CreateOperation | MoveOperation,
): Place {
  return position === "" ? document.placeAt(parent, index, id) : document.freePlace({ parent, position }, id);
}

function checkWrite(document: Document, node: Node, write: Write): Refused {
  const [key, value] = write;
  if (key === "type") return "fixed";
  if (isMalformed(write)) return "invalid";
  return key === "hidden" && value === true && isLastPage(document, node) ? "last-page" : undefined;
}

function isMalformed([key, value]: Write): boolean {
  if (key === FORBIDDEN_KEY) return true;
  if (value === undefined) return false;
  return isCoordinate(key) ? typeof value !== "number" : key === "type" && typeof value !== "string";
}

function isLastPage(document: Document, node: Node): boolean {
  return node.isVisiblePage && document.visiblePages().length < 2;
}

/** The attic always can: it is made on demand. */
function canBeParent(document: Document, id: ObjectId): boolean {
  return id === ROOT || id === ATTIC || document.get(id) !== undefined;
}
