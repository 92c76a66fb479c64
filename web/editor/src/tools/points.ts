// What the pointer does to the points of the vector that is being edited.
import {
  anchorsOf,
  editedSubpaths,
  finishPoints,
  insertPoint,
  movePoints,
  pickPoints,
  savePoints,
  toggleSmooth,
} from "../actions/points";
import { around, contains, DEGREE, distance, mix, type Point } from "../document/geometry";
import { type Anchor, nearestOn, SAME_SPOT, type Subpath, segments, turnAt } from "../document/path";
import type { Editor } from "../editor/editor";
import { alongAxis, alongDiagonal, onGrid } from "./constrain";
import type { Drag, Pointer } from "./tool";

/** In screen pixels. */
const REACH = 6;
/** Handles that are this nearly opposite turn together. */
const SMOOTH = 2 * DEGREE;
const SIDES = ["before", "after"] as const;

export function reachOf({ state }: Editor): number {
  return REACH / state.camera.zoom;
}

/** The nearest point within reach, or -1. */
export function pointAt(editor: Editor, anchors: readonly Point[], pointer: Point): number {
  let [found, least] = [-1, reachOf(editor)];
  for (const [index, anchor] of anchors.entries()) {
    const away = distance(anchor, pointer);
    if (away < least) [found, least] = [index, away];
  }
  return found;
}

export function pressPoints(editor: Editor, pointer: Pointer): Drag {
  const subpaths = editedSubpaths(editor);
  const anchors = anchorsOf(subpaths);
  const picked = editor.state.points?.picked ?? [];
  const index = pointAt(editor, anchors, pointer);
  const anchor = anchors[index];
  if (anchor && pointer.mod) {
    pickPoints(editor, [index]);
    return {
      ...pullHandles(editor, subpaths, anchor),
      end: (_, moved) => moved || toggleSmooth(editor, index),
    };
  }
  if (anchor) {
    // Lines that meet in an imported vector each have a point there.
    const here = anchors.flatMap((other, at) => (distance(other, anchor) < SAME_SPOT ? at : []));
    const others = picked.filter((at) => !here.includes(at));
    const known = picked.includes(index);
    if (!known) pickPoints(editor, pointer.shift ? [...picked, ...here] : here);
    return {
      ...dragPicked(editor, pointer),
      end: (_, moved) => known && !moved && pickPoints(editor, pointer.shift ? others : here),
    };
  }
  for (const held of picked.flatMap((at) => anchors[at] ?? [])) {
    const side = SIDES.find((each) => held[each] && distance(held[each], pointer) < reachOf(editor));
    if (side) return dragHandle(editor, subpaths, held, side);
  }
  return addOnSegment(editor, subpaths, pointer) ?? pickArea(editor, anchors, pointer);
}

export function doubleClickPoints(editor: Editor, pointer: Pointer): void {
  const index = pointAt(editor, anchorsOf(editedSubpaths(editor)), pointer);
  if (index >= 0) toggleSmooth(editor, index);
  else finishPoints(editor);
}

/** Adds a point if the pointer is on the path, and lets it be dragged. */
export function addOnSegment(editor: Editor, subpaths: Subpath[], pointer: Pointer): Drag | undefined {
  const reach = reachOf(editor);
  for (const subpath of subpaths) {
    for (const [at, [from, to]] of segments(subpath).entries()) {
      if (!contains(around([from, from.after ?? from, to.before ?? to, to]), pointer, reach)) continue;
      const { t, away } = nearestOn(from, to, pointer);
      const added = away < reach && insertPoint(subpath, at, t);
      if (!added) continue;
      savePoints(editor, subpaths);
      pickPoints(editor, [anchorsOf(subpaths).indexOf(added)]);
      return dragPicked(editor, pointer);
    }
  }
  return undefined;
}

export function dragPicked(editor: Editor, start: Pointer): Drag {
  const before = editedSubpaths(editor);
  const picked = editor.state.points?.picked ?? [];
  return {
    move(pointer) {
      const by = onGrid(editor, { x: pointer.x - start.x, y: pointer.y - start.y });
      const subpaths = structuredClone(before);
      movePoints(subpaths, picked, pointer.shift ? alongAxis(by) : by);
      savePoints(editor, subpaths);
    },
  };
}

/** The outgoing handle follows the pointer, and the other mirrors it unless Alt is held. */
export function aimHandles(anchor: Anchor, pointer: Pointer): void {
  anchor.after = pointer.shift ? alongDiagonal(anchor, pointer) : { x: pointer.x, y: pointer.y };
  if (!pointer.alt) anchor.before = mix(anchor, anchor.after, -1);
}

export function pullHandles(editor: Editor, subpaths: Subpath[], anchor: Anchor): Drag {
  return {
    move(pointer) {
      aimHandles(anchor, pointer);
      savePoints(editor, subpaths);
    },
  };
}

function dragHandle(editor: Editor, subpaths: Subpath[], anchor: Anchor, side: "before" | "after"): Drag {
  const other = side === "before" ? "after" : "before";
  const [held, opposite] = [anchor[side], anchor[other]];
  const smooth = held && opposite && turnAt(held, anchor, opposite) < SMOOTH;
  return {
    move(pointer) {
      const to = pointer.shift ? alongDiagonal(anchor, pointer) : { x: pointer.x, y: pointer.y };
      const length = distance(anchor, to);
      anchor[side] = to;
      anchor[other] =
        smooth && !pointer.alt && length > 0
          ? mix(anchor, to, -distance(anchor, opposite) / length)
          : opposite;
      savePoints(editor, subpaths);
    },
  };
}

/** A click beside the path lets go of the points, and the next one leaves it. */
function pickArea(editor: Editor, anchors: readonly Anchor[], start: Pointer): Drag {
  const before = editor.state.points?.picked ?? [];
  return {
    move(pointer) {
      const marquee = around([start, pointer]);
      const inside = anchors.flatMap((anchor, at) => (contains(marquee, anchor) ? at : []));
      editor.update({ marquee });
      pickPoints(editor, start.shift ? [...new Set([...before, ...inside])] : inside);
    },
    end(_, moved) {
      if (moved || start.shift) return;
      if (before.length > 0) pickPoints(editor, []);
      else finishPoints(editor);
    },
  };
}
