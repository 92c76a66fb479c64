// The ways in which a dragged point is held to lines and pixels.
import { DEGREE, distance, type Point } from "../document/geometry";
import type { Editor } from "../editor/editor";

/** From this zoom on, a whole pixel is too coarse a step for the points of a path. */
const FINE_ZOOM = 8;

export function whole({ x, y }: Point): Point {
  return { x: Math.round(x), y: Math.round(y) };
}

export function onGrid({ state }: Editor, { x, y }: Point): Point {
  return state.camera.zoom < FINE_ZOOM ? whole({ x, y }) : { x, y };
}

/** Keeps only the longer part of an offset. */
export function alongAxis({ x, y }: Point): Point {
  return Math.abs(x) > Math.abs(y) ? { x, y: 0 } : { x: 0, y };
}

/** Turns `to` about `from` to the nearest multiple of 45°. */
export function alongDiagonal(from: Point, to: Point): Point {
  const step = 45 * DEGREE;
  const angle = Math.round(Math.atan2(to.y - from.y, to.x - from.x) / step) * step;
  const length = distance(from, to);
  return { x: from.x + length * Math.cos(angle), y: from.y + length * Math.sin(angle) };
}
