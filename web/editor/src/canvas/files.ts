import { placeMedia } from "../actions/media";
import type { Editor } from "../editor/editor";

/** Places the images and videos that are dropped on the canvas. */
export function takeFiles(editor: Editor, surface: HTMLElement, signal: AbortSignal): void {
  const over = (event: DragEvent): void => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  };
  const drop = (event: DragEvent): void => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    void placeMedia(editor, files, editor.pointAt(surface, event));
  };
  surface.addEventListener("dragover", over, { signal });
  surface.addEventListener("drop", drop, { signal });
}
