import { PathBounds, PathCommandMap, PathConvert } from "leafer-ui";
import type { Box, Matrix } from "../document/geometry";

/** Leafer's path data: each command's number, then its coordinates. */
export type PathData = number[];

/** SVG path data, scaled and shifted. */
export interface Piece {
  text: string;
  matrix: Matrix;
}

const { M, L, C, Q, Z } = PathCommandMap;
const POINTS = new Map([
  [M, 1],
  [L, 1],
  [Q, 2],
  [C, 3],
  [Z, 0],
]);
const SVG_PATH = /^\s*m[\d\s.,+\-emlhvcsqtaz]*$/i;
const MOST_CACHED = 20_000;

/** Glyphs and the geometry of components repeat many times on a page. */
const parsed = new Map<string, PathData>();
const glyphs = new Map<string, Path2D>();

/** The browser parses path data many times faster than a script can. */
export function nativePath(pieces: readonly Piece[]): Path2D {
  const [only] = pieces;
  const { a, d, e, f } = only?.matrix ?? {};
  if (only && pieces.length === 1 && a === 1 && d === 1 && !e && !f) return new Path2D(only.text);
  const path = new Path2D();
  for (const { text, matrix } of pieces) {
    let piece = glyphs.get(text);
    if (!piece) {
      piece = new Path2D(text);
      if (glyphs.size >= MOST_CACHED) glyphs.clear();
      glyphs.set(text, piece);
    }
    path.addPath(piece, matrix);
  }
  return path;
}

/** Empty if the text is no path. The result is shared: don't change it. */
export function parsePath(text: string): PathData {
  let data = parsed.get(text);
  if (!data) {
    data = SVG_PATH.test(text) ? PathConvert.parse(text, true) : [];
    if (!data.every(Number.isFinite)) data = [];
    if (parsed.size >= MOST_CACHED) parsed.clear();
    parsed.set(text, data);
  }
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
