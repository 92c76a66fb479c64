// Editing the points of a vector. A point is named by its place among all the points of the layer.
import { type Point, translation } from "../document/geometry";
import { isInner } from "../document/inner";
import type { Layer } from "../document/layer";
import { type Anchor, movedAnchor, type Subpath, smoothed, split } from "../document/path";
import { DEFAULT_TOOL, type Editor } from "../editor/editor";
import { notify } from "../ui/Notices";
import { readVector, writeVector } from "./vector";

export interface PointEditing {
  /** Undefined until the pen has made the first segment of a new vector. */
  id: string | undefined;
  picked: readonly number[];
  /** The first point of a stroke that has no segment yet. */
  start?: Anchor;
  /** The subpath to whose end the pen adds. */
  extending?: number;
  /** The pen's last point. An open path has no segment in which to store its outgoing handle. */
  outgoing?: Anchor;
}

/** Each step of a drag writes the whole path. */
export const MOST_POINTS = 5000;

export function hasPoints({ id, type, locked }: Layer): boolean {
  return ["vector", "polygon", "star"].includes(type) && !locked && !isInner(id);
}

export function anchorsOf(subpaths: readonly Subpath[]): Anchor[] {
  return subpaths.flatMap(({ anchors }) => anchors);
}

/** On the page, and the caller's to change. */
export function editedSubpaths({ model, state }: Editor): Subpath[] {
  const layer = model.layer(state.points?.id ?? "");
  return layer ? readVector(model, layer) : [];
}

export function savePoints(editor: Editor, subpaths: readonly Subpath[]): void {
  const id = editor.state.points?.id;
  if (id) writeVector(editor, id, subpaths);
}

export function pickPoints(editor: Editor, picked: readonly number[], pen: Partial<PointEditing> = {}): void {
  editor.update({ points: { id: editor.state.points?.id, picked, ...pen } });
}

export function editPoints(editor: Editor, layer: Layer): void {
  const count = anchorsOf(readVector(editor.model, layer)).length;
  if (count > MOST_POINTS)
    notify(`A shape of more than ${MOST_POINTS.toLocaleString("en")} points cannot be edited.`);
  else if (count > 0) editor.update({ selection: [layer.id], points: { id: layer.id, picked: [] } });
}

export function finishPoints(editor: Editor): void {
  editor.update({ points: undefined, tool: DEFAULT_TOOL });
}

export function movePoints(subpaths: readonly Subpath[], picked: readonly number[], by: Point): void {
  const anchors = anchorsOf(subpaths);
  for (const anchor of picked.flatMap((index) => anchors[index] ?? []))
    Object.assign(anchor, movedAnchor(anchor, translation(by)));
}

export function nudgePoints(editor: Editor, by: Point): void {
  const subpaths = editedSubpaths(editor);
  movePoints(subpaths, editor.state.points?.picked ?? [], by);
  savePoints(editor, subpaths);
}

/** The neighbours of a deleted point are joined. */
export function deletePoints(editor: Editor, picked: readonly number[]): void {
  const subpaths = editedSubpaths(editor);
  const anchors = anchorsOf(subpaths);
  const gone = new Set(picked.map((index) => anchors[index]));
  for (const subpath of subpaths) subpath.anchors = subpath.anchors.filter((anchor) => !gone.has(anchor));
  pickPoints(editor, []);
  savePoints(editor, subpaths);
}

/** Adds a point on the segment that begins at the subpath's point `at`. */
export function insertPoint({ anchors }: Subpath, at: number, t: number): Anchor | undefined {
  const next = (at + 1) % anchors.length;
  const [from, to] = [anchors[at], anchors[next]];
  if (!from || !to) return undefined;
  const [start, added, end] = split(from, to, t);
  [anchors[at], anchors[next]] = [start, end];
  anchors.splice(at + 1, 0, added);
  return added;
}

/** Makes a corner smooth, and a smooth point a corner. */
export function toggleSmooth(editor: Editor, index: number): void {
  const subpaths = editedSubpaths(editor);
  const anchor = anchorsOf(subpaths)[index];
  const subpath = anchor && subpaths.find(({ anchors }) => anchors.includes(anchor));
  if (!anchor || !subpath) return;
  const { anchors, closed } = subpath;
  const at = anchors.indexOf(anchor);
  const beside = (step: number): Anchor | undefined =>
    closed ? anchors.at((at + step) % anchors.length) : anchors[at + step];
  anchors[at] =
    anchor.before || anchor.after ? { x: anchor.x, y: anchor.y } : smoothed(anchor, beside(-1), beside(1));
  savePoints(editor, subpaths);
}
