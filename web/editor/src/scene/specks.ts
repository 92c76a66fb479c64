// From far away a layer is one rectangle of colour, and what it holds is never read.
import { type IUI, Rect } from "leafer-ui";
import type { Box } from "../document/geometry";
import type { Layer } from "../document/layer";
import { asFields, asList, asNumber, fade } from "../document/values";
import type { Item } from "./item";
import { place } from "./nodes";
import { averageColor, visiblePaints } from "./paints";
import type { Tree } from "./tree";

/** The sizes in pixels below which a layer is a speck. */
export interface Grain {
  area: number;
  /** A longer layer is no speck however thin it is, as a rule or a connector. */
  length: number;
  /** Smaller letters are drawn as a bar. */
  fontSize: number;
}

/** For a page that can be drawn whole, and for one that cannot. */
export const FINE: Grain = { area: 2, length: 4, fontSize: 1.2 };
export const COARSE: Grain = { area: 40, length: 24, fontSize: 2.5 };

/** How deep a speck without paint looks for a colour. */
const TINT_DEPTH = 3;

export function isSpeck({ type, mask, props }: Layer, extent: Box, scale: number, grain: Grain): boolean {
  if (mask) return false;
  if (type === "text" && asNumber(props.fontSize, 12) * scale < grain.fontSize) return true;
  const [width, height] = [extent.width * scale, extent.height * scale];
  return width * height < grain.area && Math.max(width, height) < grain.length;
}

/** Placed in its parent. Nothing if the layer has no colour. */
export function speckOf(item: Item, extent: Box, tree: Tree): IUI | undefined {
  const { layer } = item;
  const { type, width, height } = layer;
  const fill = tintOf(layer) || innerTint(item, tree);
  if (!fill) return undefined;
  if (type === "group" || width === 0 || height === 0) return new Rect({ ...extent, fill });
  const node = new Rect({ width, height, fill });
  place(node, layer);
  return node;
}

function tintOf({ type, props, opacity }: Layer): string {
  const regional = asFields(asList(props.fillGeometry)[0]).fills;
  const fill = visiblePaints(regional ?? props.fills).at(-1);
  const paint = fill ?? visiblePaints(props.strokes).at(-1);
  const color = paint && type !== "group" && averageColor(paint);
  if (!color) return "";
  // Roughly how much of its box each kind covers.
  const cover = type === "text" ? 0.3 : !fill ? 0.25 : props.fillGeometry || type === "ellipse" ? 0.7 : 1;
  return fade(color, cover * opacity);
}

function innerTint(item: Item, tree: Tree): string {
  let depth = 0;
  for (const layer of tree.backmost(item)) {
    const tint = tintOf(layer);
    // Its siblings are taken to cover as much again.
    const share = (2 * layer.width * layer.height) / (item.layer.width * item.layer.height);
    if (tint) return fade(tint, Math.min(0.8, share || 0.8));
    if (++depth === TINT_DEPTH) break;
  }
  return "";
}
