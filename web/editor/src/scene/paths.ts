import { PathBounds, PathCommandMap, PathConvert } from "leafer-ui";
import type { Box, Matrix } from "../document/geometry";
import { asNumber } from "../document/values";

/** Leafer's path data: each command's number, then its coordinates. */
export type PathData = number[];

const { M, L, C, Q, Z } = PathCommandMap;
const POINTS = new Map([
  [M, 1],
  [L, 1],
  [Q, 2],
  [C, 3],
  [Z, 0],
]);
const ARGUMENTS: Record<string, number> = { m: 2, l: 2, h: 1, v: 1, c: 6, s: 4, q: 4, t: 2, a: 7, z: 0 };
const TOKENS = /[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[^\s,]/gi;
const MOST_CACHED = 20_000;

/** Glyphs and the geometry of components repeat many times on a page. */
const parsed = new Map<string, PathData>();

/** As in SVG, a path ends at its first error. The result is shared: don't change it. */
export function parsePath(text: string): PathData {
  let data = parsed.get(text);
  if (!data) {
    data = PathConvert.toCanvasData(wholeCommands(text), true);
    if (!data.every(Number.isFinite)) data = [];
    if (parsed.size >= MOST_CACHED) parsed.clear();
    parsed.set(text, data);
  }
  return data;
}

/** Leafer's own parser trusts its input, and would take a stray coordinate for a command. */
function wholeCommands(text: string): PathData {
  const data: PathData = [];
  let [letter, count, missing, whole] = ["", 0, 0, 0];
  for (const token of text.match(TOKENS) ?? []) {
    const number = Number(token);
    if (Number.isNaN(number)) {
      count = ARGUMENTS[token.toLowerCase()] ?? -1;
      if (count < 0 || missing > 0 || (!letter && token.toLowerCase() !== "m")) break;
      data.push(PathCommandMap[token] ?? 0);
      letter = token === "M" ? "L" : token === "m" ? "l" : token;
      missing = count;
    } else {
      if (count === 0) break;
      if (missing === 0) data.push(PathCommandMap[letter] ?? 0);
      data.push(asNumber(number));
      missing = (missing || count) - 1;
    }
    if (missing === 0) whole = data.length;
  }
  data.length = whole;
  return data;
}

/** Adds a scaled and shifted copy of `path` to `target`, and returns `target`. */
export function appendPath(target: PathData, path: PathData, { a, d, e, f }: Matrix): PathData {
  for (let at = 0; at < path.length; ) {
    const command = path[at++] ?? 0;
    const points = POINTS.get(command);
    if (points === undefined) break;
    target.push(command);
    for (let point = 0; point < points; point++)
      target.push((path[at++] ?? 0) * a + e, (path[at++] ?? 0) * d + f);
  }
  return target;
}

export function pathBounds(path: PathData): Box {
  const box = { x: 0, y: 0, width: 0, height: 0 };
  PathBounds.toBounds(path, box);
  return box;
}

export function boxPath({ x, y, width, height }: Box): PathData {
  return parsePath(`M${x} ${y}h${width}v${height}h${-width}Z`);
}
