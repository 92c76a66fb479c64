import { hold, placementIn, scale, scalingOf, setChanged } from "../actions/transform";
import {
  apply,
  compose,
  DEGREE,
  distance,
  invert,
  type Matrix,
  type Point,
  round,
} from "../document/geometry";
import type { Layer } from "../document/layer";
import { isLine } from "../document/shapes";
import type { Editor } from "../editor/editor";
import { Snapper } from "./snap";
import type { Drag, Pointer } from "./tool";

/** Drags a handle, named by compass points: `n`, `se` and so on. */
export function resize(editor: Editor, handle: string, start: Pointer): Drag {
  const { model, movable: selected } = editor;
  const [first] = selected;
  if (!first) return {};
  if (isLine(first) && selected.length === 1) return dragEnd(editor, first, handle === "w");

  const outline = model.jointOutline(selected);
  const { box } = outline;
  const held = selected.map((layer) => hold(model, layer));
  const toLocal = invert(outline.matrix);
  const from = apply(toLocal, start);
  const side = {
    x: Number(handle.includes("e")) - Number(handle.includes("w")),
    y: Number(handle.includes("s")) - Number(handle.includes("n")),
  };
  const { a, d, e, f } = outline.matrix;
  const upright = a === 1 && d === 1;
  const axes = (["x", "y"] as const).filter((axis) => side[axis] !== 0);
  const snapper = new Snapper(editor, editor.state.selection);
  return {
    move(pointer) {
      const to = apply(toLocal, pointer);
      const sides = pointer.alt ? 2 : 1;
      const growth = (size: number, sign: number, delta: number): number =>
        sign && Math.round(size + sign * delta * sides) - size;
      const grown = {
        x: growth(box.width, side.x, to.x - from.x),
        y: growth(box.height, side.y, to.y - from.y),
      };
      const edge = {
        x: e + box.x + (box.width * (1 + side.x)) / 2 + (side.x * grown.x) / sides,
        y: f + box.y + (box.height * (1 + side.y)) / 2 + (side.y * grown.y) / sides,
      };
      const free = upright && !pointer.shift;
      const pull = snapper.offset(first.parent, { ...edge, width: 0, height: 0 }, pointer, free ? axes : []);
      const factor = (size: number, axis: "x" | "y"): number =>
        side[axis] && size ? Math.max(1, size + grown[axis] + side[axis] * pull[axis] * sides) / size : 1;
      let [x, y] = [factor(box.width, "x"), factor(box.height, "y")];
      if (pointer.shift) x = y = side.x && side.y ? Math.max(x, y) : x * y;
      const fixed = (sign: number): number => (pointer.alt ? 0.5 : (1 - sign) / 2);
      const about = { x: box.x + box.width * fixed(side.x), y: box.y + box.height * fixed(side.y) };
      editor.edit((tx) => {
        for (const each of held) scale(tx, model, each, scalingOf(outline, x, y, about));
      });
    },
  };
}

/** A line on the page between two points. With `snap`, the end `to` keeps to multiples of 45°. */
export function lineBetween(from: Point, to: Point, snap: boolean): { matrix: Matrix; width: number } {
  const angle = Math.atan2(to.y - from.y, to.x - from.x) / DEGREE;
  const rotation = snap ? Math.round(angle / 45) * 45 : angle;
  const matrix = compose({ x: from.x, y: from.y, rotation, skew: 0, mirrored: false });
  return { matrix, width: round(distance(from, to)) };
}

function dragEnd(editor: Editor, line: Layer, atStart: boolean): Drag {
  const { model } = editor;
  const fixed = apply(model.toPage(line.id), { x: atStart ? line.width : 0, y: 0 });
  const snapper = new Snapper(editor, [line.id]);
  return {
    move(pointer) {
      const parent = model.layer(line.id)?.parent;
      if (!parent) return;
      const aimed = snapper.point(parent, pointer, pointer, pointer.shift ? [] : undefined);
      const outward = lineBetween(fixed, aimed, pointer.shift);
      const loose = apply(outward.matrix, { x: outward.width, y: 0 });
      const { matrix, width } = atStart ? lineBetween(loose, fixed, false) : outward;
      editor.edit((tx) => setChanged(tx, model, line.id, { ...placementIn(model, parent, matrix), width }));
    },
  };
}
