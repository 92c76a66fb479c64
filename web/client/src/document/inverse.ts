// The operations that take a change back. Their guards leave a colleague's later work alone.

import type { ObjectId } from "../types.js";
import type { Document } from "./document.js";
import type { Node } from "./node.js";
import { COORDINATES, isCoordinate, type Operation } from "./operation.js";
import { sameValue, type Write } from "./value.js";

function setBack(node: Node, [key, value]: Write, parent: ObjectId | undefined): Operation[] {
  const old = node.get(key);
  return sameValue(old, value)
    ? []
    : [{ kind: "set", id: node.id, key, value: old, parent, expect: { value } }];
}

export function ofWrite(node: Node, write: Write): Operation[] {
  return setBack(node, write, isCoordinate(write[0]) ? node.parent : undefined);
}

/** It names no descendants: the author's own have inverses of their own, and a colleague's must survive. */
export function ofInsert(id: ObjectId): Operation {
  return { kind: "delete", id, seen: [], incomplete: false };
}

export function ofRemove(document: Document, node: Node): Operation {
  const { id, parent, position } = node;
  const page = document.pageOf(id);
  const [x, y] = document.originOf(id);
  const fallback = page === undefined ? undefined : { page, x, y };
  return { kind: "create", id, parent, position, props: node.writes(), fallback };
}

/**
 * Coordinates mean nothing under another parent, so both go back with the move, written or not.
 * Other properties go back after it, if it succeeded and nobody has changed them.
 */
export function ofRelocate(node: Node, to: ObjectId, props: readonly Write[]): Operation[] {
  const { id, parent, position } = node;
  const goesWithMove = (key: string): boolean => isCoordinate(key) && to !== parent;
  const others = props.filter(([key]) => !goesWithMove(key)).flatMap((write) => setBack(node, write, parent));
  const coordinates = COORDINATES.filter(goesWithMove).map((key): Write => [key, node.get(key)]);
  return [...others, { kind: "move", id, parent, position, props: coordinates, from: to }];
}
