import { type Box, overlaps, type Point } from "../document/geometry";
import { isInner } from "../document/inner";
import { isFrame, type Layer } from "../document/layer";
import type { Editor } from "../editor/editor";
import { Copier, copyTree, withInstances } from "./copies";
import { shift } from "./transform";

/** Between a frame and its copy. */
const GAP = 40;

/** The last copies and their originals. Duplicating such a copy repeats the step between the two. */
const lastCopied = new WeakMap<Editor, { original: string; copy: string }>();

/** Copies of frames on the page go beside them, and those of other layers on top. */
export function duplicate(editor: Editor): void {
  const { model, selected, state } = editor;
  const last = lastCopied.get(editor);
  const [original, copy] = model.layers(last ? [last.original, last.copy] : []);
  let by: Point = { x: 0, y: 0 };
  if (original && copy && state.selection.includes(copy.id) && original.parent === copy.parent) {
    const [from, to] = [model.toPage(original.id), model.toPage(copy.id)];
    by = { x: to.e - from.e, y: to.f - from.f };
  } else if (areBoards(editor, selected)) {
    by = besideBoards(editor, model.bounds(selected));
  }
  duplicateInPlace(editor, by);
  editor.reveal(editor.selected);
}

export function duplicateInPlace(editor: Editor, by: Point = { x: 0, y: 0 }): void {
  const { file, model } = editor;
  const layers = editor.selected.filter(({ id }) => !isInner(id));
  const copies: string[] = [];
  editor.edit((tx) => {
    const copier = new Copier(tx);
    for (const { id, parent } of layers) {
      // The copy of a variant is a new variant.
      const isVariant = model.layer(parent)?.type === "componentSet";
      const tree = withInstances(copyTree(model, id), (component) => isVariant && component === id);
      const copy = copier.create(tree, { parent, index: file.children(parent).indexOf(id) + 1 });
      shift(tx, model, copy, by);
      copies.push(copy);
    }
    copier.link((id) => id);
  });
  if (!layers[0] || !copies[0]) return;
  lastCopied.set(editor, { original: layers[0].id, copy: copies[0] });
  editor.select(copies);
}

export function areBoards({ state }: Editor, layers: readonly Layer[]): boolean {
  return layers.length > 0 && layers.every((layer) => isFrame(layer) && layer.parent === state.page);
}

/** The way from `box` to the first spot at its right that no frame takes. */
export function besideBoards({ model, state }: Editor, box: Box): Point {
  const boards = model.frames(state.page).map((frame) => model.bounds([frame]));
  let x = box.x + box.width + GAP;
  for (const board of boards.sort((a, b) => a.x - b.x))
    if (overlaps({ ...box, x }, board)) x = board.x + board.width + GAP;
  return { x: x - box.x, y: 0 };
}
