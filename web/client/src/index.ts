export { ROOT } from "./document/id.js";
export { ArtelError } from "./error.js";
export { forgetFiles, type StoredFile, storedFiles } from "./offline/stored.js";
export { openFile } from "./open.js";
export type * from "./types.js";
