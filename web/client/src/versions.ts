import { ArtelError } from "./error.js";

/** Sent in every hello. */
export const WIRE_VERSION = 1;

export const FORMAT_VERSION = 1;

/** Refuses what a later release wrote, which this one would misread. */
export function checkFormatVersion(what: string, version: number): void {
  if (version !== FORMAT_VERSION) {
    const message = `${what} has format version ${version}, and this SDK reads version ${FORMAT_VERSION}`;
    throw new ArtelError("upgrade", message);
  }
}
