import { apply, type Box, contains, encloses, invert, overlaps, type Point } from "./geometry";
import { contours, hidesChildren, isFrame, isPrimitive, type Layer, stretch } from "./layer";
import type { Model } from "./model";
import { asList, asNumber } from "./values";

const scratch = document.createElement("canvas").getContext("2d");

/** The frontmost layer at a point of `parent`, after its ancestors. `slack` is how near counts as on it. */
export function layersAt(model: Model, parent: string, point: Point, slack: number): Layer[] {
  for (const layer of model.children(parent).reverse()) {
    if (layer.hidden || layer.locked) continue;
    const extent = model.drawnExtent(layer.id);
    if (extent && !contains(extent, point, slack)) continue;
    const local = apply(invert(layer.matrix), point);
    const stroke = asList(layer.props.strokes).length > 0 ? asNumber(layer.props.strokeWidth, 1, 0) : 0;
    const near = contains(model.box(layer), local, slack + stroke / 2);
    if (!near && (layer.clip || layer.type === "group")) continue;
    const inner = hidesChildren(layer) ? [] : layersAt(model, layer.id, local, slack);
    if (inner.length > 0 || (near && touches(model, layer, local, slack))) return [layer, ...inner];
  }
  return [];
}

function touches(model: Model, layer: Layer, point: Point, slack: number): boolean {
  if (layer.type === "group") return false;
  if (layer.type === "ellipse") {
    const [rx, ry] = [layer.width / 2, layer.height / 2];
    return Math.hypot((point.x - rx) / (rx + slack), (point.y - ry) / (ry + slack)) <= 1;
  }
  if (isFrame(layer) && model.hasChildren(layer.id) && !isArtboard(model, layer)) {
    // A bare frame that only arranges its children must not hide what lies behind it.
    return asList(layer.props.fills).length + asList(layer.props.strokes).length > 0;
  }
  const shapes = [...contours(layer, "fillGeometry"), ...contours(layer, "strokeGeometry")];
  if (!scratch || shapes.length === 0 || isPrimitive(layer) || layer.type === "text") return true;
  const scale = stretch(layer);
  const [x, y] = [point.x / scale.x, point.y / scale.y];
  scratch.lineWidth = slack * 2;
  return shapes.some(({ path, evenOdd }) => {
    const shape = new Path2D(path);
    return (
      scratch.isPointInPath(shape, x, y, evenOdd ? "evenodd" : "nonzero") ||
      scratch.isPointInStroke(shape, x, y)
    );
  });
}

/** A frame that lies on the page or in a section. Its children are picked without entering it first. */
export function isArtboard(model: Model, layer: Layer): boolean {
  const parent = model.layer(layer.parent)?.type;
  return isFrame(layer) && (parent === "page" || parent === "section");
}

/** Which of `layersAt` a click means: the outermost one that the selection has not entered. */
export function choose(
  model: Model,
  under: readonly Layer[],
  selection: readonly string[],
): Layer | undefined {
  const parents = new Set(model.layers(selection).map((layer) => layer.parent));
  const entered = new Set(
    [...parents].flatMap((id) => [id, ...model.ancestors(id).map((layer) => layer.id)]),
  );
  return under.find((layer) => !entered.has(layer.id) && !isArtboard(model, layer)) ?? under.at(-1);
}

/** What a marquee selects: whatever it touches, but an artboard only when it encloses it. */
export function layersWithin(model: Model, parent: string, area: Box): Layer[] {
  return model.children(parent).flatMap((layer) => {
    if (layer.hidden || layer.locked) return [];
    const bounds = model.bounds([layer]);
    if (!overlaps(area, bounds)) return [];
    const enter = isArtboard(model, layer) && model.hasChildren(layer.id) && !encloses(area, bounds);
    return enter ? layersWithin(model, layer.id, area) : [layer];
  });
}

/** The innermost frame at a point that can take a new child, or else `parent`. */
export function frameAt(
  model: Model,
  parent: string,
  point: Point,
  except: ReadonlySet<string> = new Set(),
): string {
  for (const layer of model.children(parent).reverse()) {
    if (!isFrame(layer) || layer.hidden || layer.locked || except.has(layer.id)) continue;
    const local = apply(invert(layer.matrix), point);
    if (contains(model.box(layer), local)) return frameAt(model, layer.id, local, except);
  }
  return parent;
}
