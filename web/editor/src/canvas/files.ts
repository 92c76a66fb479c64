import { placeMedia } from "../actions/media";
import { toPage } from "../editor/camera";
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
    const { left, top } = surface.getBoundingClientRect();
    void placeMedia(
      editor,
      files,
      toPage(editor.state.camera, { x: event.clientX - left, y: event.clientY - top }),
    );
  };
  surface.addEventListener("dragover", over, { signal });
  surface.addEventListener("drop", drop, { signal });
}
