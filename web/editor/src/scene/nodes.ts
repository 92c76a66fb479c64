// Maps one layer's properties to Leafer nodes.
import {
  Box,
  Ellipse,
  Group,
  type IGroup,
  type IPaint,
  type IUI,
  type IUIInputData,
  Path,
  Rect,
  Text,
} from "leafer-ui";
import { DEGREE } from "../document/geometry";
import { cornerRadii, type Layer } from "../document/layer";
import { alphaOf, asChoice, asList, asNumber, type Fields, fade } from "../document/values";
import { grown } from "./boxes";
import { readEffects, type Shadow } from "./effects";
import { Backdrop, Filtered } from "./filters";
import { blendMode, isOpaque, type Picture, toPaints, visiblePaints } from "./paints";
import { boxPath, parsePath, pathBounds } from "./paths";
import { boundsOf, centreLine, fillShapes, merged, plainShape, type Shape, strokeOutlines } from "./shapes";

export interface Nodes {
  root: IUI;
  /** Takes the nodes of the layer's children. */
  holder?: IGroup;
}

export interface Surroundings {
  /** In pixels per unit. Detail that would not show is left out. */
  scale: number;
  hasChildren: boolean;
  picture(paint: Fields): Picture | undefined;
  /** Called if the layer's text has no stored glyphs. */
  needFont(): void;
}

const CLASSES = { rect: Rect, ellipse: Ellipse, path: Path, text: Text };
const COMPONENT_COLOR = "#9747ff";

/** From back to front: background blur, shadows, fills, children, strokes. */
export function nodesOf(layer: Layer, around: Surroundings): Nodes {
  const effects = readEffects(layer, around.scale);
  const shapes = fillShapes(layer);
  const edge = merged(shapes);
  if (edge?.kind === "text") around.needFont();
  const fills = shapes.flatMap((shape) => {
    const fill = toPaints(shape.paints, layer, () => boundsOf(shape), around.picture);
    return fill ? [styled(shape, { fill })] : [];
  });
  const isFilled = fills.length > 0;
  const strokes = strokesOf(layer, edge, fills, around);

  // Leafer casts a shadow from one shape. Anything more needs a filter, in which a shadow cannot spread.
  const [first] = fills;
  const overhang = strokes.length > 0 && layer.props.strokeAlign !== "inside";
  const spreads = effects.shadows.some(({ spread }) => spread !== 0);
  const caster = fills.length === 1 && (!overhang || spreads) ? first : undefined;
  const rings = caster && effects.shadows.length > 0 ? castShadows(layer, caster, effects.shadows) : [];
  if (effects.innerShadows.length > 0)
    for (const { attributes } of fills) attributes.innerShadow = effects.innerShadows;

  const holder = around.hasChildren ? holderOf(layer, edge, fills) : undefined;
  const parts = [...rings, ...fills.map((shape) => create(shape)), ...(holder ? [holder] : []), ...strokes];
  const loose = caster ? [] : effects.shadows;
  const filtered = loose.length > 0 || effects.blur > 0;
  let root = filtered ? grouped([new Filtered(parts, loose, effects.blur)]) : joined(parts);
  if (layer.opacity < 1) root.opacity = layer.opacity;
  const blend = blendMode(layer.props.blendMode);
  if (blend) root.blendMode = blend;
  if (effects.backgroundBlur > 0 && isFilled && edge && edge.kind !== "text")
    root = joined([new Backdrop(create(edge), effects.backgroundBlur), root]);
  if (layer.mask) return { root: maskOf(layer, root, edge, around), holder };
  return { root, holder };
}

/** A crossed box, for an instance that cannot be derived. */
export function placeholderOf(layer: Layer): Nodes {
  const [width, height] = [layer.width || 100, layer.height || 100];
  const path = parsePath(`M0 0H${width}V${height}H0ZM0 0L${width} ${height}M${width} 0L0 ${height}`);
  const fill = fade(COMPONENT_COLOR, 0.1);
  return { root: new Path({ path, fill, stroke: COMPONENT_COLOR, dashPattern: [4, 4] }) };
}

export function place(node: IUI, { x, y, rotation, skew, mirrored }: Layer): void {
  node.x = x;
  node.y = y;
  if (rotation) node.rotation = rotation;
  // Leafer takes the angle itself for the shear, and not its tangent.
  if (skew) node.skewX = Math.tan(skew * DEGREE) / DEGREE;
  if (mirrored) node.scaleY = -1;
}

/** A stroke along the edge of a lone fill is added to that shape, and needs no node. */
function strokesOf(layer: Layer, edge: Shape | undefined, fills: Shape[], around: Surroundings): IUI[] {
  const { type, props } = layer;
  if (asList(props.strokes).length === 0 || type === "group" || type === "slice") return [];
  const paintsOn = (shape: Shape): IUIInputData["fill"] =>
    toPaints(props.strokes, layer, () => boundsOf(shape), around.picture);
  const align = asChoice(props.strokeAlign, ["inside", "outside"], "center");

  const outlines = strokeOutlines(layer);
  if (outlines.length > 0) {
    const nodes = outlines.map((shape) => create(shape, { fill: paintsOn(shape) }));
    if (align === "center" || !edge || edge.kind === "text") return nodes;
    return [
      joined([align === "inside" ? create(edge, { mask: "path" }) : outside(edge, outlines), ...nodes]),
    ];
  }

  const line = align === "center" || !edge ? centreLine(layer) : undefined;
  const shape = line ?? edge;
  const stroke = shape && paintsOn(shape);
  const strokeWidth = asNumber(props.strokeWidth, 1, 0);
  if (!shape || !stroke || strokeWidth === 0) return [];
  const dashes = asList(props.strokeDash).map((length) => asNumber(length, 1, 0.1));
  const pen: IUIInputData = {
    stroke,
    strokeWidth,
    strokeAlign: line ? "center" : align,
    strokeCap: asChoice(props.strokeCap, ["round", "square"], "none"),
    strokeJoin: asChoice(props.strokeJoin, ["round", "bevel"], "miter"),
    // Dashes finer than a pixel cost much and show nothing.
    dashPattern: dashes.some((length) => length * around.scale >= 1) ? dashes : undefined,
  };
  // Leafer closes a rounded rectangle twice, and a cap would leave a dot at its corner.
  if (shape.kind === "rect" && !pen.dashPattern) pen.strokeCap = "none";
  else if (shape.kind === "rect" && pen.strokeCap !== "none")
    return [new Path({ ...pen, path: create(shape).getPath(true, true) })];
  const [fill, second] = fills;
  if (!fill || second || line || around.hasChildren) return [create(shape, pen)];
  Object.assign(fill.attributes, pen);
  return [];
}

/** A mask that keeps what lies of the outlines outside `shape`. */
function outside(shape: Shape, outlines: readonly Shape[]): IUI {
  const all = pathBounds(outlines.flatMap(({ attributes }) => attributes.path ?? []));
  const hole = shape.attributes.path ?? create(shape).getPath(true, true);
  return new Path({ path: [...boxPath(grown(all, 1)), ...hole], windingRule: "evenodd", mask: "path" });
}

/** Gives a shape its shadows. Leafer's are not exact to the pixel, so a box's sharp ones are returned as boxes. */
function castShadows(layer: Layer, { kind, attributes }: Shape, shadows: readonly Shadow[]): IUI[] {
  const { fill } = attributes;
  const hidesThem = kind === "rect" && typeof fill === "string" && alphaOf(fill) === 1;
  const sharp = shadows.filter(({ blur }) => hidesThem && blur === 0);
  const soft = shadows.filter((shadow) => !sharp.includes(shadow));
  if (soft.length > 0) {
    attributes.shadow = soft;
    // A shadow keeps its direction when its layer turns, which Leafer's bounds don't allow for.
    attributes.renderSpread = Math.max(...soft.map(({ x, y }) => Math.hypot(x, y)));
  }
  return sharp.flatMap(({ x, y, spread, color, blendMode }) => {
    const box = grown({ x, y, width: layer.width, height: layer.height }, spread);
    const cornerRadius = cornerRadii(layer).map((radius) => radius && Math.max(0, radius + spread));
    const paint: IPaint = { type: "solid", color, blendMode };
    return box.width > 0 && box.height > 0 ? new Rect({ ...box, cornerRadius, fill: paint }) : [];
  });
}

/** A frame's lone fill becomes the holder's own, and is then taken out of `fills`. */
function holderOf(layer: Layer, edge: Shape | undefined, fills: Shape[]): IGroup {
  const overflow = layer.clip ? "hide" : "show";
  const [fill, second] = fills;
  if (fill?.kind === "rect" && !second) {
    fills.pop();
    return new Box({ ...fill.attributes, overflow });
  }
  if (!layer.clip) return new Group();
  const { attributes } = edge?.kind === "path" ? edge : plainShape(layer);
  return new Box({ ...attributes, overflow });
}

function maskOf(layer: Layer, root: IUI, edge: Shape | undefined, { hasChildren }: Surroundings): IUI {
  const { maskType, fills, strokes, effects } = layer.props;
  // An opaque shape can mask by its path, which is far cheaper than by pixels. So can one with no paint.
  const opaque = visiblePaints(fills).every(isOpaque);
  const sharp = opaque && layer.opacity === 1 && asList(strokes).length + asList(effects).length === 0;
  const byPath = maskType === "outline" || (sharp && maskType !== "luminance");
  if (byPath && edge && edge.kind !== "text" && !hasChildren) return create(edge, { mask: "path" });
  root.mask = maskType === "luminance" ? "grayscale" : "pixel";
  return root;
}

function styled(shape: Shape, style: IUIInputData): Shape {
  return { ...shape, attributes: { ...shape.attributes, ...style } as Shape["attributes"] };
}

function create({ kind, attributes }: Shape, style?: IUIInputData): IUI {
  return new CLASSES[kind](style ? { ...attributes, ...style } : attributes);
}

function joined(nodes: IUI[]): IUI {
  const [only, second] = nodes;
  return only && !second ? only : grouped(nodes);
}

function grouped(nodes: IUI[]): IUI {
  const group = new Group();
  group.add(nodes);
  return group;
}
