/** Long enough for the browser to have read a blob, even if it first asks where to save it. */
const URL_LIFE_MS = 60_000;

/** Has the browser save a blob, or what an address gives, as a file. */
export function saveAs(name: string, source: Blob | string): void {
  const href = typeof source === "string" ? source : URL.createObjectURL(source);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  if (source instanceof Blob) setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
}
