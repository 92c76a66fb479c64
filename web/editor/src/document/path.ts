// Paths as points with handles, the form in which they are drawn and edited.
import { PathCommandMap, PathConvert } from "leafer-ui";
import { parsePath, pathBounds } from "../scene/paths";
import { apply, type Box, distance, type Matrix, mix, type Point, round } from "./geometry";

/** A point of a path. Its handles are positions, not offsets. */
export interface Anchor extends Point {
  before?: Point;
  after?: Point;
}

export interface Subpath {
  anchors: Anchor[];
  closed: boolean;
  /** Whether the stroke runs along it. */
  stroked: boolean;
  /** The entry of the layer's geometry that it bounds, if it is filled. */
  region?: number;
}

/** Points closer than this are one: stored paths have two decimals. */
export const SAME_SPOT = 0.02;
const SAMPLES = 24;
const { M, L, C, Q, Z } = PathCommandMap;

export function readSubpaths(text: string): Subpath[] {
  const data = parsePath(text);
  const subpaths: Subpath[] = [];
  let at = 0;
  const next = (): Point => ({ x: data[at++] ?? 0, y: data[at++] ?? 0 });
  const begin = ({ x, y }: Point): Subpath => {
    const subpath = { anchors: [{ x, y }], closed: false, stroked: true };
    subpaths.push(subpath);
    return subpath;
  };
  while (at < data.length) {
    const command = data[at++];
    let subpath = subpaths.at(-1);
    if (command === M) {
      begin(next());
      continue;
    }
    if (subpath?.closed && subpath.anchors[0]) subpath = begin(subpath.anchors[0]);
    const last = subpath?.anchors.at(-1);
    if (!subpath || !last) break;
    if (command === Z) {
      close(subpath);
    } else if (command === L) {
      subpath.anchors.push(next());
    } else if (command === C || command === Q) {
      const [first, second] = [next(), next()];
      const end = command === C ? next() : second;
      const [after, before] =
        command === C ? [first, second] : [mix(last, first, 2 / 3), mix(end, first, 2 / 3)];
      if (distance(last, after) > SAME_SPOT) last.after = after;
      subpath.anchors.push(distance(end, before) > SAME_SPOT ? { ...end, before } : end);
    } else {
      break;
    }
  }
  return subpaths.filter(({ anchors }) => anchors.length > 1);
}

function close(subpath: Subpath): void {
  const { anchors } = subpath;
  const [first, last] = [anchors[0], anchors.at(-1)];
  subpath.closed = true;
  if (first && last && anchors.length > 2 && distance(first, last) < SAME_SPOT)
    first.before = anchors.pop()?.before;
}

/** Each stretch between two points, in order. */
export function segments({ anchors, closed }: Subpath): [Anchor, Anchor][] {
  return anchors.flatMap((from, at): [Anchor, Anchor][] => {
    const to = anchors[closed ? (at + 1) % anchors.length : at + 1];
    return to ? [[from, to]] : [];
  });
}

export function pathText(subpaths: readonly Subpath[]): string {
  const list = (...points: Point[]): string => points.map(({ x, y }) => `${round(x)} ${round(y)}`).join(" ");
  const commands = subpaths.flatMap((subpath) => {
    const [first] = subpath.anchors;
    if (!first) return [];
    const steps = segments(subpath).map(([from, to]) => {
      if (from.after || to.before) return `C${list(from.after ?? from, to.before ?? to, to)}`;
      return to === first ? "" : `L${list(to)}`;
    });
    return [`M${list(first)}`, ...steps, subpath.closed ? "Z" : ""];
  });
  return commands.join("");
}

export function boundsOf(subpaths: readonly Subpath[]): Box {
  return pathBounds(PathConvert.parse(pathText(subpaths), true));
}

export function movedAnchor(anchor: Anchor, matrix: Matrix): Anchor {
  const { before, after } = anchor;
  return {
    ...apply(matrix, anchor),
    before: before && apply(matrix, before),
    after: after && apply(matrix, after),
  };
}

export function transformed(subpaths: readonly Subpath[], matrix: Matrix): Subpath[] {
  return subpaths.map((subpath) => ({
    ...subpath,
    anchors: subpath.anchors.map((each) => movedAnchor(each, matrix)),
  }));
}

export function reverse({ anchors }: Subpath): void {
  for (const anchor of anchors.reverse()) [anchor.before, anchor.after] = [anchor.after, anchor.before];
}

/** Cuts a segment at `t` without changing its shape: gives its two ends and the point between them. */
export function split(from: Anchor, to: Anchor, t: number): [Anchor, Anchor, Anchor] {
  if (!from.after && !to.before) return [from, mix(from, to, t), to];
  const [leaving, arriving] = [from.after ?? from, to.before ?? to];
  const [first, middle, last] = [mix(from, leaving, t), mix(leaving, arriving, t), mix(arriving, to, t)];
  const [before, after] = [mix(first, middle, t), mix(middle, last, t)];
  return [
    { ...from, after: from.after && first },
    { ...mix(before, after, t), before, after },
    { ...to, before: to.before && last },
  ];
}

/** Where a segment comes closest to a point. */
export function nearestOn(from: Anchor, to: Anchor, point: Point): { t: number; away: number } {
  let best = { t: 0.5, away: Infinity };
  for (const span of [1, 2 / SAMPLES, 4 / SAMPLES ** 2]) {
    const start = best.t - span / 2;
    for (let step = 0; step <= SAMPLES; step++) {
      const t = start + (span * step) / SAMPLES;
      const away = t < 0 || t > 1 ? Infinity : distance(split(from, to, t)[1], point);
      if (away < best.away) best = { t, away };
    }
  }
  return best;
}

/** The point with handles along the line between its neighbours. */
export function smoothed(point: Point, previous: Point | undefined, next: Point | undefined): Anchor {
  const [from, to] = [previous ?? point, next ?? point];
  const chord = distance(from, to) || 1;
  const handle = (length: number): Point => ({
    x: point.x + ((to.x - from.x) / chord) * (length / 3),
    y: point.y + ((to.y - from.y) / chord) * (length / 3),
  });
  return {
    x: point.x,
    y: point.y,
    before: previous && handle(-distance(previous, point)),
    after: next && handle(distance(point, next)),
  };
}

/** The angle by which a line through three points turns, from 0 to π. */
export function turnAt(previous: Point, point: Point, next: Point): number {
  const heading = (from: Point, to: Point): number => Math.atan2(to.y - from.y, to.x - from.x);
  const turn = Math.abs(heading(point, next) - heading(previous, point));
  return Math.min(turn, 2 * Math.PI - turn);
}
