import type { PropsInput } from "@artel/client";
import { Circle, Frame, type LucideIcon, MoveUpRight, Slash, Square, Star, Triangle } from "lucide-react";
import { freshName } from "../actions/names";
import { placementIn, reparent, setChanged } from "../actions/transform";
import { around, encloses, type Matrix, type Point, round, translation } from "../document/geometry";
import { frameAt } from "../document/hit";
import { polygonGeometry, STAR_INNER_RADIUS } from "../document/shapes";
import { DEFAULT_TOOL, type Editor } from "../editor/editor";
import { lineBetween } from "./resize";
import { Snapper } from "./snap";
import type { Pointer, Tool } from "./tool";

/** The size of a shape that was placed by a click. */
const CLICKED = 100;

const solid = (color: string): PropsInput[] => [{ type: "solid", color }];
const FILLED = { fills: solid("#d9d9d9") };
const STROKED = { strokes: solid("#000000") };
const ARROW = {
  type: "vector",
  arrow: true,
  ...STROKED,
  strokeWidth: 2,
  strokeCap: "round",
  strokeJoin: "round",
};

export const frameTool: Tool = shapeTool("frame", "Frame", Frame, ["F", "A"], {
  fills: solid("#ffffff"),
  clip: true,
});

export const SHAPE_TOOLS: readonly Tool[] = [
  shapeTool("rectangle", "Rectangle", Square, ["R"], FILLED),
  shapeTool("line", "Line", Slash, ["L"], STROKED),
  shapeTool("arrow", "Arrow", MoveUpRight, ["Shift+L"], ARROW),
  shapeTool("ellipse", "Ellipse", Circle, ["O"], FILLED),
  shapeTool("polygon", "Polygon", Triangle, [], { ...FILLED, ...polygonGeometry(3) }),
  shapeTool("star", "Star", Star, [], { ...FILLED, ...polygonGeometry(5, STAR_INNER_RADIUS) }),
];

function shapeTool(kind: string, label: string, icon: LucideIcon, keys: string[], look: PropsInput): Tool {
  const linear = kind === "line" || kind === "arrow";
  return {
    id: kind,
    label,
    icon,
    keys,
    cursor: "crosshair",
    edits: true,
    press(editor, start) {
      const { model } = editor;
      const home = frameAt(model, editor.state.page, start);
      const snapper = new Snapper(editor);
      const from = snapper.point(home, start, start);
      let id: string | undefined;
      const shape = (to: Point, keys: Pointer): void => {
        const { matrix, ...size } = linear ? lineBetween(from, to, keys.shift) : boxBetween(from, to, keys);
        editor.edit((tx) => {
          const parent = model.layer(id ?? home)?.[id ? "parent" : "id"];
          if (!parent) return;
          id ??= tx.create({ parent, props: { type: kind, name: freshName(model, parent, kind), ...look } });
          setChanged(tx, model, id, { ...placementIn(model, parent, matrix), ...size });
        });
        if (id) editor.select([id]);
      };
      return {
        move: (pointer) =>
          shape(snapper.point(home, pointer, pointer, pointer.shift ? [] : undefined), pointer),
        end(_, moved) {
          if (!moved) shape({ x: from.x + CLICKED, y: from.y + (linear ? 0 : CLICKED) }, start);
          else if (id && kind === "frame") adoptEnclosed(editor, id);
          editor.update({ tool: DEFAULT_TOOL });
        },
      };
    },
  };
}

/** A frame that is drawn around layers takes them in. */
function adoptEnclosed(editor: Editor, id: string): void {
  const { model } = editor;
  const frame = model.layer(id);
  if (!frame) return;
  const area = model.bounds([frame]);
  const enclosed = model
    .children(frame.parent)
    .filter(
      (layer) => layer !== frame && !layer.locked && !layer.hidden && encloses(area, model.bounds([layer])),
    );
  editor.edit((tx) => {
    for (const layer of enclosed) reparent(tx, model, layer, id);
  });
}

/** Shift makes a square, and Alt draws from the middle. */
function boxBetween(
  from: Point,
  to: Point,
  { shift, alt }: Pointer,
): { matrix: Matrix; width: number; height: number } {
  let [x, y] = [to.x - from.x, to.y - from.y];
  if (shift) {
    const side = Math.max(Math.abs(x), Math.abs(y));
    [x, y] = [x < 0 ? -side : side, y < 0 ? -side : side];
  }
  const box = around([alt ? { x: from.x - x, y: from.y - y } : from, { x: from.x + x, y: from.y + y }]);
  return {
    matrix: translation(box),
    width: Math.max(1, round(box.width)),
    height: Math.max(1, round(box.height)),
  };
}
