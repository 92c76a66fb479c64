import { Box, type IUI } from "leafer-ui";
import { DEGREE } from "../document/geometry";
import type { Derived } from "../document/instance";
import { cornerRadii, type Layer } from "../document/layer";
import { type Effects, readEffects } from "./effects";
import { FilteredGroup } from "./filtered-group";
import { blendMode, type PictureSource } from "./paints";
import { drawParts, placeholder } from "./parts";

/** A layer that holds others. Its own look can be replaced without touching theirs. */
export class Container {
  readonly node: FilteredGroup = new FilteredGroup();
  readonly content: Box = new Box();

  constructor(layer: Layer, picture: PictureSource) {
    this.node.add(this.content);
    this.restyle(layer, picture);
  }

  restyle(layer: Layer, picture: PictureSource): void {
    for (const part of [...this.node.children]) if (part !== this.content) part.destroy();
    const parts = drawParts(layer, picture);
    this.node.add(parts.fills, 0);
    this.node.add(parts.strokes);
    const radii = cornerRadii(layer);
    this.content.set({
      width: layer.width,
      height: layer.height,
      overflow: layer.clip ? "hide" : "show",
      cornerRadius: layer.clip && radii.some(Boolean) ? radii : 0,
    });
    addEffects(this.node, parts.fills[0], readEffects(layer));
    place(this.node, layer);
  }
}

/** A layer without children: one node where that is enough. */
export function drawLeaf(layer: Layer, picture: PictureSource): IUI {
  const { fills, strokes } = drawParts(layer, picture);
  const effects = readEffects(layer);
  const parts = [...fills, ...strokes];
  const [first] = parts;
  if (first && parts.length === 1 && !first.isBranch && effects.blur === 0) {
    addShadows(first, effects);
    return place(first, layer);
  }
  const group = new FilteredGroup();
  group.add(parts);
  // A stroke that reaches beyond the fill is part of the shape that casts the shadow.
  const overhang = strokes.length > 0 && layer.props.strokeAlign !== "inside";
  const byContent = (overhang || fills.length > 1) && effects.shadows.every(({ spread }) => spread === 0);
  addEffects(group, fills[0], effects, byContent);
  return place(group, layer);
}

export function drawDerived({ layer, children, broken }: Derived, picture: PictureSource): IUI {
  if (broken) return place(placeholder(layer), layer);
  if (children.length === 0) return drawLeaf(layer, picture);
  const container = new Container(layer, picture);
  container.content.add(children.map((child) => drawDerived(child, picture)));
  return container.node;
}

/** Only a body's shadow can spread. Without a body, the content casts it. */
function addEffects(group: FilteredGroup, body: IUI | undefined, effects: Effects, byContent = false): void {
  if (body) addShadows(body, byContent ? { ...effects, shadows: [] } : effects);
  group.setFilters(effects.blur, byContent || !body ? effects.shadows : []);
}

/** `box` keeps a shadow from showing through a translucent fill. */
function addShadows(node: IUI, { shadows, innerShadows }: Effects): void {
  if (shadows.length > 0) node.shadow = shadows.map((shadow) => ({ ...shadow, box: true }));
  if (innerShadows.length > 0) node.innerShadow = innerShadows;
}

function place(node: IUI, layer: Layer): IUI {
  node.x = layer.x;
  node.y = layer.y;
  node.rotation = layer.rotation;
  // Leafer shears by the angle in radians, not by its tangent.
  node.skewX = Math.tan(layer.skew * DEGREE) / DEGREE;
  node.scaleY = layer.mirrored ? -1 : 1;
  node.visible = !layer.hidden;
  node.opacity = layer.opacity;
  node.blendMode = blendMode(layer.props.blendMode) ?? "pass-through";
  if (layer.mask && !layer.hidden) node.mask = maskKind(node, layer);
  else if (node.mask) node.mask = false;
  return node;
}

/** An opaque shape can mask as a clip, which is far cheaper than by pixels. */
function maskKind(node: IUI, { props }: Layer): "path" | "pixel" | "grayscale" {
  if (props.maskType === "luminance") return "grayscale";
  if (node.isBranch || node.tag === "Text" || node.stroke) return "pixel";
  const opaque = !node.fill || (typeof node.fill === "string" && node.fill.length === 7);
  return opaque || props.maskType === "outline" ? "path" : "pixel";
}
