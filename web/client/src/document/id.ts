import { invalid } from "../error.js";
import type { Id } from "../gen/artel/document.js";
import type { ObjectId } from "../types.js";

/** The parent of the pages. It is not an object and has no properties. */
export const ROOT: ObjectId = "0:0";

/** The hidden page that holds deleted components. It exists only while it holds something. */
export const ATTIC: ObjectId = "0:4294967295";

export function readId(id: Id | undefined): ObjectId {
  return id ? `${id.session}:${id.counter}` : ROOT;
}

export function writeId(id: ObjectId): Id {
  const colon = id.indexOf(":");
  return { session: Number(id.slice(0, colon)), counter: Number(id.slice(colon + 1)) };
}

/** Ids are compared as strings, so each must have one spelling. */
export function checkId(id: ObjectId): ObjectId {
  const parts = typeof id === "string" ? writeId(id) : undefined;
  if (!parts || `${parts.session >>> 0}:${parts.counter >>> 0}` !== id) {
    throw invalid(`${JSON.stringify(id)} is not an object id such as "12:34"`);
  }
  return id;
}

export function compareIds(a: ObjectId, b: ObjectId): number {
  const [first, second] = [writeId(a), writeId(b)];
  return first.session - second.session || first.counter - second.counter;
}
