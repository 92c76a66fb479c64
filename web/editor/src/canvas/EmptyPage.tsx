import type { ReactNode } from "react";
import { useCanEdit, useEditor, useEditorState } from "../editor/context";

/** Says how to begin, until there is something on the page. */
export function EmptyPage(): ReactNode {
  const { model } = useEditor();
  const canEdit = useCanEdit();
  const empty = useEditorState(
    ({ page, typing, points, dragging }) => !model.hasChildren(page) && !typing && !points && !dragging,
  );
  if (!empty || !canEdit) return null;
  return (
    <p className="empty-page">
      Press <kbd>F</kbd> and drag to draw a frame, or drop an image here.
      <br />
      <kbd>?</kbd> shows all shortcuts.
    </p>
  );
}
