import type { ReactNode } from "react";
import { saveAs } from "../transfer/save";

export function downloadEdits(name: string, edits: Blob): void {
  saveAs(`${name} - unsaved edits.json`, edits);
}

export function DownloadEdits({ name, edits }: { name: string; edits(): Blob }): ReactNode {
  return (
    <button type="button" className="button" onClick={() => downloadEdits(name, edits())}>
      Download my edits
    </button>
  );
}
