// References to components and styles, which may be on pages that are not loaded.

import type { ObjectId, Value } from "../types.js";
import type { Write } from "./value.js";

/** Also true of an override of such a property. */
export function isReferenceKey(key: string): boolean {
  return /(?:^|\/)(?:component|style|\w+Style)$/.test(key);
}

/** Text such as a `fontStyle` is left out, since it is no id. */
export function addReference(references: Set<ObjectId>, value: Value | undefined): void {
  if (typeof value === "string" && /^\d+:\d+$/.test(value)) references.add(value);
}

export function addReferences(references: Set<ObjectId>, writes: readonly Write[]): void {
  for (const [key, value] of writes) {
    if (typeof value === "string" && isReferenceKey(key)) addReference(references, value);
  }
}
