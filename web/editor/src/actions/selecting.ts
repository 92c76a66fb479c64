import { hidesChildren } from "../document/layer";
import type { Editor } from "../editor/editor";

export function selectSiblings(editor: Editor): void {
  const siblings = editor.model.children(editor.selected[0]?.parent ?? editor.state.page);
  editor.select(siblings.filter((layer) => !layer.hidden && !layer.locked).map((layer) => layer.id));
}

export function selectParents(editor: Editor): void {
  editor.select(editor.selected.map(({ id, parent }) => (parent === editor.state.page ? id : parent)));
}

/** Goes one step in: to a text's characters, or to a container's children. */
export function enter(editor: Editor): void {
  const { selected, file, model } = editor;
  const [first] = selected;
  if (selected.length === 1 && first?.type === "text") {
    if (editor.canEdit) editor.update({ typing: first.id });
    return;
  }
  editor.select(
    selected.flatMap((layer) =>
      model.hasChildren(layer.id) && !hidesChildren(layer) ? file.children(layer.id) : layer.id,
    ),
  );
}
