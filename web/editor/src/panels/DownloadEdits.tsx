import type { ReactNode } from "react";

/** Long enough for the browser to have read the blob, even if it first asks where to save it. */
const URL_LIFE_MS = 60_000;

export function downloadEdits(name: string, edits: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(edits);
  link.download = `${name} - unsaved edits.json`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFE_MS);
}

export function DownloadEdits({ name, edits }: { name: string; edits(): Blob }): ReactNode {
  return (
    <button type="button" className="button" onClick={() => downloadEdits(name, edits())}>
      Download my edits
    </button>
  );
}
