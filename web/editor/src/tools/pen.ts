import { PenTool } from "lucide-react";
import {
  anchorsOf,
  deletePoints,
  editedSubpaths,
  MOST_POINTS,
  pickPoints,
  savePoints,
} from "../actions/points";
import { createVector } from "../actions/vector";
import { distance, type Point } from "../document/geometry";
import { type Anchor, reverse, type Subpath } from "../document/path";
import { type Editor, PEN_TOOL } from "../editor/editor";
import { notify } from "../ui/Notices";
import { alongDiagonal, onGrid } from "./constrain";
import { addOnSegment, aimHandles, dragPicked, pointAt, pullHandles, reachOf } from "./points";
import type { Drag, Pointer, Tool } from "./tool";

const LOOK = { strokes: [{ type: "solid", color: "#000000" }] };

/** A click adds a corner, and a drag a smooth point. Each point is an undo step. */
export const penTool: Tool = {
  id: PEN_TOOL,
  label: "Pen",
  icon: PenTool,
  keys: ["P"],
  cursor: "crosshair",
  edits: true,

  press(editor, pointer) {
    if (!editor.state.points) editor.select([]);
    const subpaths = editedSubpaths(editor);
    const anchors = anchorsOf(subpaths);
    const tip = penTip(editor, subpaths);
    const touched = anchors[pointAt(editor, anchors, pointer)];
    const open = extended(editor, subpaths);
    editor.update({ aim: undefined });
    if (!tip)
      return touched
        ? pressPoint(editor, subpaths, touched, pointer)
        : (addOnSegment(editor, subpaths, pointer) ?? begin(editor, pointer));
    if (open && touched && touched === open.anchors[0]) return close(editor, subpaths, open, touched);
    if (distance(tip, pointer) < reachOf(editor)) pickPoints(editor, []);
    else if (anchors.length >= MOST_POINTS)
      notify(`A shape can have ${MOST_POINTS.toLocaleString("en")} points.`);
    else return extend(editor, subpaths, tip, aimed(editor, tip, pointer));
    return {};
  },

  hover(editor, pointer) {
    const tip = penTip(editor, editedSubpaths(editor));
    if (tip) editor.update({ aim: aimed(editor, tip, pointer) });
  },
};

function extended({ state }: Editor, subpaths: readonly Subpath[]): Subpath | undefined {
  const subpath = subpaths[state.points?.extending ?? -1];
  return subpath?.closed ? undefined : subpath;
}

/** The point from which the next segment starts. */
export function penTip(editor: Editor, subpaths: readonly Subpath[]): Anchor | undefined {
  const { start, outgoing } = editor.state.points ?? {};
  const last = extended(editor, subpaths)?.anchors.at(-1);
  // After an undo, the handle is that of a point that has gone.
  return (
    start ?? (last && outgoing && distance(last, outgoing) < 0.1 ? { ...last, after: outgoing.after } : last)
  );
}

function aimed(editor: Editor, tip: Point, pointer: Pointer): Point {
  return pointer.shift ? alongDiagonal(tip, pointer) : onGrid(editor, pointer);
}

function begin(editor: Editor, pointer: Pointer): Drag {
  const start: Anchor = onGrid(editor, pointer);
  pickPoints(editor, [], { start });
  return {
    move(to) {
      aimHandles(start, to);
      pickPoints(editor, [], { start });
    },
  };
}

function extend(editor: Editor, subpaths: Subpath[], tip: Anchor, anchor: Anchor): Drag {
  let subpath = extended(editor, subpaths);
  if (subpath) {
    subpath.anchors.splice(-1, 1, tip, anchor);
  } else {
    subpath = { anchors: [tip, anchor], closed: false, stroked: true };
    subpaths.splice(subpaths.findLastIndex(({ stroked }) => stroked) + 1, 0, subpath);
  }
  let id = editor.state.points?.id;
  if (id) savePoints(editor, subpaths);
  else id = createVector(editor, subpath, LOOK);
  if (!id) return {};
  const picked = [anchorsOf(subpaths).indexOf(anchor)];
  const points = { id, picked, extending: subpaths.indexOf(subpath), outgoing: anchor };
  editor.update({ selection: [id], points });
  return pullHandles(editor, subpaths, anchor);
}

function close(editor: Editor, subpaths: Subpath[], subpath: Subpath, first: Anchor): Drag {
  subpath.anchors.splice(-1, 1, penTip(editor, subpaths) ?? first);
  subpath.closed = true;
  subpath.region ??= Math.max(0, ...subpaths.map(({ region }) => region ?? 0));
  savePoints(editor, subpaths);
  pickPoints(editor, [anchorsOf(subpaths).indexOf(first)]);
  return pullHandles(editor, subpaths, first);
}

/** Alt deletes the point. Otherwise an open end is taken up again, and any other point is moved. */
function pressPoint(editor: Editor, subpaths: Subpath[], anchor: Anchor, pointer: Pointer): Drag {
  const isEnd = ({ anchors, closed }: Subpath): boolean =>
    !closed && [anchors[0], anchors.at(-1)].includes(anchor);
  const open = subpaths.find(isEnd);
  if (pointer.alt) {
    deletePoints(editor, [anchorsOf(subpaths).indexOf(anchor)]);
    return {};
  }
  if (open?.anchors[0] === anchor) {
    reverse(open);
    savePoints(editor, subpaths);
  }
  pickPoints(editor, [anchorsOf(subpaths).indexOf(anchor)], { extending: open && subpaths.indexOf(open) });
  return dragPicked(editor, pointer);
}
