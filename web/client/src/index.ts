import { ROOT as ROOT_ID } from "./document/id.js";
import type { ObjectId } from "./types.js";

export { ArtelError } from "./error.js";
export { forgetFiles, type StoredFile, storedFiles } from "./offline/stored.js";
export { openFile } from "./open.js";
export type * from "./types.js";

// A plain re-export would bring the wire's types, and their library, into an application's type check.
/** The parent of the pages. It is not an object and has no properties. */
export const ROOT: ObjectId = ROOT_ID;
