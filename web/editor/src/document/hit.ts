import { apply, type Box, contains, encloses, invert, overlaps, type Point, scaling } from "./geometry";
import { type Contour, contours, hidesChildren, isFrame, isPrimitive, type Layer, stretch } from "./layer";
import type { Model } from "./model";
import { asList, asNumber, asString } from "./values";

const scratch = document.createElement("canvas").getContext("2d");

/**
 * The frontmost layer at a point of `parent`, after its ancestors. `slack` is how near counts as on it.
 * The search goes on into the instances that `opens` allows.
 */
export function layersAt(
  model: Model,
  parent: string,
  point: Point,
  slack: number,
  opens: (instance: Layer) => boolean = () => false,
): Layer[] {
  for (const id of model.childIds(parent).toReversed()) {
    const extent = model.drawnExtent(id);
    if (extent && !contains(extent, point, slack)) continue;
    const layer = model.layer(id);
    if (!layer || layer.hidden || layer.locked) continue;
    const local = apply(invert(layer.matrix), point);
    const near = contains(model.box(layer), local, slack + strokeWidth(layer) / 2);
    if (!near && (layer.clip || layer.type === "group")) continue;
    const open = layer.type === "instance" ? near && opens(layer) : !hidesChildren(layer);
    const inner = open ? layersAt(model, id, local, slack, opens) : [];
    if (inner.length > 0 || (near && touches(model, layer, local, slack))) return [layer, ...inner];
  }
  return [];
}

function strokeWidth({ props }: Layer): number {
  return asList(props.strokes).length > 0 ? asNumber(props.strokeWidth, 1, 0) : 0;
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
  const line = asString(layer.props.path);
  const regions = contours(layer, "fillGeometry");
  const outlines = contours(layer, "strokeGeometry");
  const boxlike = isPrimitive(layer) || layer.type === "text";
  if (!scratch || boxlike || (!line && regions.length + outlines.length === 0)) return true;
  const scale = stretch(layer);
  const trace = (text: string): Path2D => {
    const path = new Path2D();
    path.addPath(new Path2D(text), scaling(scale.x, scale.y));
    return path;
  };
  const stroke = strokeWidth(layer);
  const onLine = (path: Path2D, width: number): boolean => {
    scratch.lineWidth = Math.max(0.01, width + slack * 2);
    return scratch.isPointInStroke(path, point.x, point.y);
  };
  const inside = (path: Path2D, { evenOdd }: Contour): boolean =>
    scratch.isPointInPath(path, point.x, point.y, evenOdd ? "evenodd" : "nonzero");
  const onRegion = (region: Contour): boolean => {
    const path = trace(region.path);
    const hollow = stroke > 0 && asList(region.fills ?? layer.props.fills).length === 0;
    return (!hollow && inside(path, region)) || onLine(path, stroke);
  };
  const onOutline = (outline: Contour): boolean => {
    const path = trace(outline.path);
    return inside(path, outline) || onLine(path, 0);
  };
  return regions.some(onRegion) || outlines.some(onOutline) || (line !== "" && onLine(trace(line), stroke));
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
  for (const layer of model.frames(parent).reverse()) {
    if (layer.hidden || layer.locked || except.has(layer.id)) continue;
    const local = apply(invert(layer.matrix), point);
    if (contains(model.box(layer), local)) return frameAt(model, layer.id, local, except);
  }
  return parent;
}

/** The components that instances in these layers show, at any depth. Inside one, they would contain themselves. */
export function componentsShown(model: Model, layers: readonly Layer[]): Set<string> {
  const shown = new Set<string>();
  const waiting = layers.map(({ id }) => id);
  for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
    const props = model.storedProps(id);
    if (props.type !== "instance") {
      for (const child of model.childIds(id)) waiting.push(child);
      continue;
    }
    for (const [key, value] of Object.entries(props)) {
      if (!/(^|\/)component$/.test(key) || typeof value !== "string" || shown.has(value)) continue;
      shown.add(value);
      waiting.push(value);
    }
  }
  return shown;
}
