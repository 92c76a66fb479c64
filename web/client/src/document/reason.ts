import type { ObjectId, Refusal, RefusalReason } from "../types.js";

/** In the order of their numbers on the wire. */
const MESSAGES: Record<RefusalReason, string> = {
  invalid: "an id, key, value or position is malformed",
  missing: "the object does not exist",
  exists: "an object with this id exists already",
  "parent-missing": "the new parent does not exist",
  "parent-changed": "the object has another parent by now",
  "value-changed": "the property has another value by now",
  cycle: "the object would be inside itself",
  misplaced: "pages belong in the root, and nothing else does",
  fixed: "an object's type and the page of deleted components cannot be changed",
  "last-page": "a file needs one visible page",
  "read-only": "this person may not edit the file",
  "key-limit": "a property's name passes the length limit",
  "value-limit": "a value passes the size limit",
  "nesting-limit": "a value passes the nesting limit",
  "property-limit": "the object would pass the limit on properties",
  "depth-limit": "the tree would pass the depth limit",
  "position-limit": "the position passes the length limit",
  "file-limit": "the file would pass the size limit",
  "batch-limit": "the edit passes the size limit for one batch",
};

const REASONS = Object.keys(MESSAGES) as RefusalReason[];

/** A reason that a later server added reads as `invalid`. */
export function readReason(number: number): RefusalReason {
  return REASONS[number] ?? "invalid";
}

export function refusal(id: ObjectId, reason: RefusalReason): Refusal {
  return { id, reason, message: MESSAGES[reason] };
}
