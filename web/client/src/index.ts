import type { ArtelFile, OpenOptions } from "./types.js";

export { ArtelError } from "./error.js";
export type * from "./types.js";

/** The parent of the pages. */
export const ROOT = "0:0";

/** Resolves when the first page is usable. */
export declare function openFile(options: OpenOptions): Promise<ArtelFile>;
