import { duplicateInPlace } from "../actions/duplicate";
import { moveTo, reparent } from "../actions/transform";
import type { Box, Point } from "../document/geometry";
import { componentsShown, frameAt } from "../document/hit";
import { isFrame } from "../document/layer";
import type { Editor } from "../editor/editor";
import { alongAxis, whole } from "./constrain";
import { Snapper } from "./snap";
import type { Pointer } from "./tool";

/** Drags the selection, or with Alt a copy of it. Nothing is read until the pointer has moved. */
export function carry(editor: Editor, start: Pointer): (pointer: Pointer) => void {
  let step: ((pointer: Pointer) => void) | undefined;
  return (pointer) => {
    if (!editor.canEdit || editor.movable.length === 0) return;
    if (!step && pointer.alt) duplicateInPlace(editor);
    step ??= lift(editor, start);
    step(pointer);
  };
}

/** The layers go into and out of frames as the pointer crosses their edges. */
function lift(editor: Editor, start: Pointer): (pointer: Pointer) => void {
  const { model } = editor;
  const layers = model.inPaintOrder(editor.movable);
  const held = layers.map(({ id }) => ({ id, from: model.toPage(id) }));
  const bounds = model.bounds(layers);
  const carried = layers.map(({ id }) => id);
  const barred = new Set([...carried, ...componentsShown(model, layers)]);
  const snapper = new Snapper(editor, carried);
  let frame = dropTarget(editor, start, bounds, barred);
  return (pointer) => {
    const free = whole({ x: pointer.x - start.x, y: pointer.y - start.y });
    const by = pointer.shift ? alongAxis(free) : free;
    const before = frame;
    frame = dropTarget(editor, pointer, bounds, barred);
    const parent = frame !== before ? frame : model.layer(carried[0] ?? "")?.parent;
    if (!parent) return;
    const moved = { ...bounds, x: bounds.x + by.x, y: bounds.y + by.y };
    const pull = snapper.offset(parent, moved, pointer, pointer.shift ? [by.x ? "x" : "y"] : undefined);
    if (frame !== before) editor.update({ hovered: frame === editor.state.page ? undefined : frame });
    editor.edit((tx) => {
      for (const { id, from } of held) {
        const layer = model.layer(id);
        const holder = layer && model.layer(layer.parent);
        const loose = holder !== undefined && (holder.type === "page" || isFrame(holder));
        if (layer && loose && frame !== before && frame !== holder.id) reparent(tx, model, layer, frame);
        moveTo(tx, model, id, { x: from.e + by.x + pull.x, y: from.f + by.y + pull.y });
      }
    });
  };
}

/** A frame does not swallow what is both wider and taller than itself, unless it holds it already. */
function dropTarget(
  { model, state, movable }: Editor,
  point: Point,
  carried: Box,
  barred: ReadonlySet<string>,
): string {
  const innermost = frameAt(model, state.page, point, barred);
  const roomy = [...model.layers([innermost]), ...model.ancestors(innermost)].find(
    ({ id, width, height }) =>
      width >= carried.width || height >= carried.height || id === movable[0]?.parent,
  );
  return roomy?.id ?? state.page;
}
