import { Pencil } from "lucide-react";
import { MOST_POINTS } from "../actions/points";
import { createVector } from "../actions/vector";
import { clamp, DEGREE, distance, mix, type Point } from "../document/geometry";
import { type Anchor, smoothed, turnAt } from "../document/path";
import type { Tool } from "./tool";

const LOOK = {
  strokes: [{ type: "solid", color: "#000000" }],
  strokeWidth: 2,
  strokeCap: "round",
  strokeJoin: "round",
};
/** In screen pixels: how far the hand may shake without leaving a trace. */
const TOLERANCE = 1.5;
/** A sharper turn was meant as a corner. */
const CORNER = 75 * DEGREE;

/** Draws freehand, or straight with Shift. It stays in hand for the next stroke. */
export const pencilTool: Tool = {
  id: "pencil",
  label: "Pencil",
  icon: Pencil,
  keys: ["Shift+P"],
  cursor: "crosshair",
  edits: true,
  press(editor, start) {
    const trail: Point[] = [start];
    editor.select([]);
    return {
      move(pointer) {
        if (trail.length < MOST_POINTS) trail.push(pointer);
        editor.update({ sketch: pointer.shift ? [start, pointer] : [...trail] });
      },
      end() {
        const { sketch, camera } = editor.state;
        if (!sketch) return;
        const anchors = curveThrough(simplified(sketch, TOLERANCE / camera.zoom));
        createVector(editor, { anchors, closed: false, stroked: true }, LOOK);
      },
    };
  },
};

/** Ramer, Douglas and Peucker: keeps the points without which the line would stray further than `tolerance`. */
function simplified(points: readonly Point[], tolerance: number): Point[] {
  const kept = new Set([0, points.length - 1]);
  const spans: [number, number][] = [[0, points.length - 1]];
  for (let span = spans.pop(); span; span = spans.pop()) {
    const [first, last] = span;
    const [from, to] = [points[first], points[last]];
    let [farthest, most] = [-1, tolerance];
    for (let at = first + 1; from && to && at < last; at++) {
      const away = awayFrom(from, to, points[at] ?? from);
      if (away > most) [farthest, most] = [at, away];
    }
    if (farthest < 0) continue;
    kept.add(farthest);
    spans.push([first, farthest], [farthest, last]);
  }
  return points.filter((_, at) => kept.has(at));
}

function awayFrom(from: Point, to: Point, point: Point): number {
  const along = (point.x - from.x) * (to.x - from.x) + (point.y - from.y) * (to.y - from.y);
  return distance(point, mix(from, to, clamp(along / (distance(from, to) ** 2 || 1), 0, 1)));
}

function curveThrough(points: readonly Point[]): Anchor[] {
  return points.map(({ x, y }, at) => {
    const [previous, next] = [points[at - 1], points[at + 1]];
    return previous && next && turnAt(previous, { x, y }, next) < CORNER
      ? smoothed({ x, y }, previous, next)
      : { x, y };
  });
}
