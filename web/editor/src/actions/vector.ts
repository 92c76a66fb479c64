// Reads a layer's shape as points on the page, and writes such points back.
import type { PropsInput, Transaction } from "@artel/client";
import { IDENTITY, invert, type Matrix, multiply, round, scaling, translation } from "../document/geometry";
import { frameAt } from "../document/hit";
import { contours, type Layer, stretch } from "../document/layer";
import type { Model } from "../document/model";
import { boundsOf, pathText, readSubpaths, type Subpath, transformed } from "../document/path";
import { polygonGeometry, STAR_INNER_RADIUS } from "../document/shapes";
import { asNumber, asString } from "../document/values";
import type { Editor } from "../editor/editor";
import { remove } from "./arrange";
import { freshName } from "./names";
import { placementIn } from "./transform";

/** An imported stroke may have come as nothing but its outline, which is then what is edited. */
function regionsKey(layer: Layer): "fillGeometry" | "strokeGeometry" {
  const { path, strokeGeometry } = layer.props;
  const outlineOnly = !asString(path) && contours(layer, "fillGeometry").length === 0 && strokeGeometry;
  return outlineOnly ? "strokeGeometry" : "fillGeometry";
}

/** The stroked subpaths come first. The result is the caller's to change. */
export function readVector(model: Model, layer: Layer): Subpath[] {
  const lines = readSubpaths(asString(layer.props.path));
  const unfilled = new Map(lines.map((line) => [pathText([line]), line]));
  const subpaths = [...lines];
  for (const [region, { path }] of contours(layer, regionsKey(layer)).entries()) {
    for (const subpath of readSubpaths(path)) {
      const line = unfilled.get(pathText([subpath]));
      if (line && line.region === undefined) line.region = region;
      else subpaths.push({ ...subpath, region, stroked: lines.length === 0 });
    }
  }
  const { x, y } = stretch(layer);
  return transformed(subpaths, multiply(model.toPage(layer.id), scaling(x, y)));
}

/** Fits the layer's box to the points. A layer that has no segment left is deleted. */
export function writeVector(editor: Editor, id: string, subpaths: readonly Subpath[]): void {
  const { model } = editor;
  const layer = model.layer(id);
  const drawn = subpaths.filter(({ anchors }) => anchors.length > 1);
  if (!layer) return;
  if (drawn.length === 0) {
    remove(editor, [layer]);
    return;
  }
  const outdated = ["strokeGeometry", "arrow", "points", "innerRadius"].filter((key) => key in layer.props);
  editor.edit((tx) =>
    tx.set(id, {
      ...Object.fromEntries(outdated.map((key) => [key, undefined])),
      ...geometryProps(model, layer.parent, model.toPage(id), drawn, layer),
    }),
  );
}

/** Makes a vector in the frame that its first point lies on. */
export function createVector(editor: Editor, subpath: Subpath, look: PropsInput): string | undefined {
  const { model, state } = editor;
  const parent = frameAt(model, state.page, subpath.anchors[0] ?? { x: 0, y: 0 });
  return editor.edit((tx) => {
    const name = freshName(model, parent, "vector");
    const props = { type: "vector", name, ...look, ...geometryProps(model, parent, IDENTITY, [subpath]) };
    return tx.create({ parent, props });
  });
}

function geometryProps(
  model: Model,
  parent: string,
  toPage: Matrix,
  onPage: readonly Subpath[],
  layer?: Layer,
): PropsInput {
  const local = transformed(onPage, invert(toPage));
  const box = boundsOf(local);
  const [x, y, width, height] = [round(box.x), round(box.y), round(box.width), round(box.height)];
  const subpaths = transformed(local, translation({ x: -x, y: -y }));
  const key = layer ? regionsKey(layer) : "fillGeometry";
  const before = layer ? contours(layer, key) : [];
  const regions = [...Map.groupBy(subpaths, ({ region }) => region ?? -1)]
    .filter(([region]) => region >= 0)
    .sort(([a], [b]) => a - b)
    .map(([region, bounding]) => ({
      path: pathText(bounding),
      evenOdd: before[region]?.evenOdd || undefined,
      fills: before[region]?.fills as PropsInput[] | undefined,
    }));
  // Without a `path` the stroke follows the regions, and can then lie inside or outside them.
  const followsRegions = subpaths.every(({ stroked, region }) => stroked && region !== undefined);
  return {
    ...placementIn(model, parent, multiply(toPage, translation({ x, y }))),
    width,
    height,
    geometrySize: [width, height],
    path: (!followsRegions && pathText(subpaths.filter(({ stroked }) => stroked))) || undefined,
    [key]: regions.length > 0 ? regions : undefined,
  };
}

/** Redraws a polygon or a star with this many corners, from 3 to 100. */
export function setCorners(tx: Transaction, { id, type, props }: Layer, points: number): void {
  const innerRadius = type === "star" ? asNumber(props.innerRadius, STAR_INNER_RADIUS, 0, 1) : undefined;
  const geometry = polygonGeometry(Math.round(asNumber(points, 3, 3, 100)), innerRadius);
  tx.set(id, { ...geometry, strokeGeometry: undefined, path: undefined });
}
