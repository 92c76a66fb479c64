import type { Box } from "../document/geometry";
import type { Layer } from "../document/layer";
import type { Editor } from "../editor/editor";
import { shift } from "./transform";

export type Axis = "x" | "y";

export const SIDE = { x: "width", y: "height" } as const;

/** Several layers line up within their joint bounds, and a single one within its parent. */
function alignmentBox({ model, movable }: Editor): Box | undefined {
  if (movable.length > 1) return model.bounds(movable);
  const parent = model.layer(movable[0]?.parent ?? "");
  return parent && parent.type !== "page" ? model.bounds([parent]) : undefined;
}

export function canAlign({ canEdit, movable, state }: Editor): boolean {
  return canEdit && (movable.length > 1 || movable.some(({ parent }) => parent !== state.page));
}

export function canDistribute({ canEdit, movable }: Editor): boolean {
  return canEdit && movable.length > 2;
}

/** `part` is 0 for the left or top edge, 0.5 for the middle and 1 for the far edge. */
export function align(editor: Editor, axis: Axis, part: number): void {
  const within = alignmentBox(editor);
  if (!within) return;
  const line = (box: Box): number => box[axis] + box[SIDE[axis]] * part;
  const placed = boxed(editor);
  editor.edit((tx) => {
    for (const { layer, box } of placed)
      shift(tx, editor.model, layer.id, { x: 0, y: 0, [axis]: line(within) - line(box) });
  });
}

/** Makes the gaps equal, within the span that the layers have now. */
export function distribute(editor: Editor, axis: Axis): void {
  const side = SIDE[axis];
  const middle = (box: Box): number => box[axis] + box[side] / 2;
  const placed = boxed(editor).sort((a, b) => middle(a.box) - middle(b.box));
  const span = editor.model.bounds(editor.movable);
  const gap = (span[side] - placed.reduce((sum, { box }) => sum + box[side], 0)) / (placed.length - 1);
  editor.edit((tx) => {
    let next = span[axis];
    for (const { layer, box } of placed) {
      shift(tx, editor.model, layer.id, { x: 0, y: 0, [axis]: next - box[axis] });
      next += box[side] + gap;
    }
  });
}

function boxed({ model, movable }: Editor): { layer: Layer; box: Box }[] {
  return movable.map((layer) => ({ layer, box: model.bounds([layer]) }));
}
