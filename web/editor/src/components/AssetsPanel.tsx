import { type ReactNode, useEffect } from "react";
import { useCanEdit, useEditor } from "../editor/context";
import type { Editor } from "../editor/editor";
import { ComponentList } from "./ComponentList";
import { restoreComponent } from "./mains";
import { placeInstance } from "./place";

const DRAGGED = "application/x-artel-component";

export function AssetsPanel(): ReactNode {
  const editor = useEditor();
  const canEdit = useCanEdit();
  useEffect(() => takeDrops(editor), [editor]);
  return (
    <section className="assets" aria-label="Assets">
      <ComponentList
        disabled={!canEdit}
        onPick={({ id }) => placeInstance(editor, id)}
        onRestore={({ id }) => restoreComponent(editor, id)}
        onDragStart={({ id }, { dataTransfer, currentTarget }) => {
          // An id means something else in another file's window.
          dataTransfer.setData(DRAGGED, `${editor.file.id} ${id}`);
          dataTransfer.effectAllowed = "copy";
          const picture = currentTarget.firstElementChild;
          if (picture) dataTransfer.setDragImage(picture, picture.clientWidth / 2, picture.clientHeight / 2);
        }}
      />
    </section>
  );
}

function takeDrops(editor: Editor): () => void {
  const stop = new AbortController();
  const take = (event: DragEvent): void => {
    const canvas = event.target instanceof Element ? event.target.closest<HTMLElement>(".canvas") : null;
    if (!canvas || !event.dataTransfer?.types.includes(DRAGGED)) return;
    event.preventDefault();
    const [file, id] = event.dataTransfer.getData(DRAGGED).split(" ");
    if (event.type !== "drop" || file !== editor.file.id || !id) return;
    placeInstance(editor, id, editor.pointAt(canvas, event));
    canvas.focus();
  };
  window.addEventListener("dragover", take, { signal: stop.signal });
  window.addEventListener("drop", take, { signal: stop.signal });
  return () => stop.abort();
}
