import { transformLayers } from "../actions/transform";
import { apply, DEGREE, middleOf, type Point, round, turning } from "../document/geometry";
import type { Editor } from "../editor/editor";
import type { Drag, Pointer } from "./tool";

/** In degrees, with Shift. */
const STEP = 15;

/** Turns the selection about its middle. */
export function rotate(editor: Editor, start: Pointer): Drag {
  const { model, movable } = editor;
  const { box, matrix } = model.jointOutline(movable);
  const middle = apply(matrix, middleOf(box));
  const heading = ({ x, y }: Point): number => Math.atan2(y - middle.y, x - middle.x) / DEGREE;
  const initial = Math.atan2(matrix.b, matrix.a) / DEGREE;
  const held = movable.map(({ id }) => ({ id, toPage: model.toPage(id) }));
  return {
    move(pointer) {
      const step = pointer.shift ? STEP : 1;
      const angle = Math.round((initial + heading(pointer) - heading(start)) / step) * step;
      transformLayers(editor, held, turning(angle - initial, middle));
      editor.update({ angle: round(angle - 360 * Math.round(angle / 360)) });
    },
  };
}
