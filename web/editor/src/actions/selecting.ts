import { hidesChildren, type Layer } from "../document/layer";
import type { Editor } from "../editor/editor";
import { editPoints, hasPoints } from "./points";

export function selectSiblings(editor: Editor): void {
  const { model, selected, state } = editor;
  const siblings = model.layers(model.childIds(selected[0]?.parent ?? state.page));
  editor.select(siblings.filter((layer) => !layer.hidden && !layer.locked).map((layer) => layer.id));
}

export function selectParents(editor: Editor): void {
  editor.select(editor.selected.map(({ id, parent }) => (parent === editor.state.page ? id : parent)));
}

/** Goes one step in: to a text's characters, a vector's points, or a container's children. */
export function enter(editor: Editor): void {
  const { selected, model, canEdit } = editor;
  const only = selected.length === 1 && canEdit ? selected[0] : undefined;
  const inside = (layer: Layer): readonly string[] => {
    const children = layer.type === "instance" || !hidesChildren(layer) ? model.childIds(layer.id) : [];
    return children.length > 0 ? children : [layer.id];
  };
  if (only?.type === "text") editor.update({ typing: only.id });
  else if (only && hasPoints(only)) editPoints(editor, only);
  else editor.select(selected.flatMap(inside));
}

/** Selects and shows the page's next or previous frame, in the order of reading. */
export function visitFrame(editor: Editor, step: 1 | -1): void {
  const { model, state } = editor;
  const frames = model
    .frames(state.page)
    .filter(({ hidden }) => !hidden)
    .sort((a, b) => a.y - b.y || a.x - b.x);
  const [first = ""] = state.selection;
  const current = model.ancestors(first).at(-2)?.id ?? first;
  const at = frames.findIndex(({ id }) => id === current);
  const next = frames.at(at < 0 ? Math.min(0, step) : (at + step) % frames.length);
  if (!next) return;
  editor.select([next.id]);
  editor.zoomToFit([next], 1);
}
