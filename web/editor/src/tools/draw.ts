import type { PropsInput } from "@artel/client";
import { Circle, Frame, type LucideIcon, Slash, Square } from "lucide-react";
import { freshName } from "../actions/names";
import { placementIn, setChanged } from "../actions/transform";
import { around, type Matrix, type Point, translation } from "../document/geometry";
import { frameAt } from "../document/hit";
import { DEFAULT_TOOL } from "../editor/editor";
import { lineBetween } from "./resize";
import type { Pointer, Tool } from "./tool";

/** The size of a shape that was placed by a click. */
const CLICKED = 100;

const solid = (color: string): PropsInput[] => [{ type: "solid", color }];

export const SHAPE_TOOLS: readonly Tool[] = [
  shapeTool("frame", "Frame", Frame, ["F", "A"], { fills: solid("#ffffff"), clip: true }),
  shapeTool("rectangle", "Rectangle", Square, ["R"], { fills: solid("#d9d9d9") }),
  shapeTool("ellipse", "Ellipse", Circle, ["O"], { fills: solid("#d9d9d9") }),
  shapeTool("line", "Line", Slash, ["L"], { strokes: solid("#000000") }),
];

function shapeTool(type: string, label: string, icon: LucideIcon, keys: string[], look: PropsInput): Tool {
  return {
    id: type,
    label,
    icon,
    keys,
    cursor: "crosshair",
    edits: true,
    press(editor, start) {
      const { model } = editor;
      const from = whole(start);
      let id: string | undefined;
      const shape = (to: Pointer): void => {
        const { matrix, ...size } =
          type === "line" ? lineBetween(from, whole(to), to.shift) : boxBetween(from, to);
        editor.edit((tx) => {
          const parent = id ? model.layer(id)?.parent : frameAt(model, editor.state.page, start);
          if (!parent) return;
          const props = { ...placementIn(model, parent, matrix), ...size };
          if (id) setChanged(tx, model, id, props);
          else
            id = tx.create({
              parent,
              props: { type, name: freshName(model, parent, type), ...look, ...props },
            });
        });
        if (id) editor.select([id]);
      };
      return {
        move: shape,
        end(_, moved) {
          if (!moved) shape({ ...start, x: from.x + CLICKED, y: from.y + (type === "line" ? 0 : CLICKED) });
          editor.update({ tool: DEFAULT_TOOL });
        },
      };
    },
  };
}

export function whole({ x, y }: Point): Point {
  return { x: Math.round(x), y: Math.round(y) };
}

/** Shift makes a square, and Alt draws from the middle. */
function boxBetween(from: Point, to: Pointer): { matrix: Matrix; width: number; height: number } {
  let [x, y] = [Math.round(to.x) - from.x, Math.round(to.y) - from.y];
  if (to.shift) {
    const side = Math.max(Math.abs(x), Math.abs(y));
    [x, y] = [x < 0 ? -side : side, y < 0 ? -side : side];
  }
  const box = around([to.alt ? { x: from.x - x, y: from.y - y } : from, { x: from.x + x, y: from.y + y }]);
  return { matrix: translation(box), width: Math.max(1, box.width), height: Math.max(1, box.height) };
}
