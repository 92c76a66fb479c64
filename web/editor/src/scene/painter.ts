import { type Box, encloses, invert, type Matrix, multiply, overlaps } from "../document/geometry";
import { cornerRadii } from "../document/layer";
import { asNumber, asString, type Fields, fade } from "../document/values";
import { grown, pixelsIn, transformed } from "./boxes";
import { drawDropShadows, drawInnerShadows, drawParts, type Picture, type Spot } from "./brush";
import type { Item } from "./item";
import { type Look, lookOf, placeholderLook, tintOf } from "./look";
import { blendMode } from "./paints";
import { type Sheet, withSheet } from "./sheet";
import type { Tree } from "./tree";

/** The pixels of a sheet that are being painted. */
interface Target {
  sheet: Sheet;
  area: Box;
}

export type PictureSource = (paint: Fields, item: Item, scale: number) => Picture | undefined;

/** In square pixels. A smaller layer is one dab of colour, and what it holds is never read. */
const SPECK_AREA = 40;
/** Unless it is longer than this, as a rule or a connector is. */
const SPECK_LENGTH = 24;
/** In pixels. Smaller letters are drawn as a bar. */
const SMALLEST_TEXT = 2.5;
/** How deep a speck without paint looks for a colour. */
const TINT_DEPTH = 3;
/** Beyond this many pixels, what lies outside the area being painted no longer blurs into it. */
const WIDEST_BLEED = 384;
/** Blurring this many pixels takes about as long as drawing a layer. */
const BLURRED_PER_LAYER = 200;
/** Looks hold paths and Leafer nodes, which take far more memory than the layers that they come from. */
const MOST_LOOKS = 20_000;

/** Paints an area of the page. It visits only the layers that reach into it, and only down to a few pixels. */
export class Painter {
  /** How much it has drawn, in plain layers. */
  work = 0;
  /** It has drawn text that has no stored glyphs. */
  hasUsedFonts = false;
  /** Left out while a text field stands in its place. */
  concealed: string | undefined;
  readonly #tree: Tree;
  readonly #picture: PictureSource;
  readonly #wantFont: (family: string) => void;
  readonly #looks = new Set<Item>();
  #scale = 1;

  constructor(tree: Tree, picture: PictureSource, wantFont: (family: string) => void) {
    this.#wantFont = wantFont;
    this.#tree = tree;
    this.#picture = picture;
  }

  /** `view` leads from the page to the sheet. */
  paint(sheet: Sheet, area: Box, view: Matrix): void {
    this.#scale = view.a;
    this.#siblings(this.#tree.children(this.#tree.root), 0, { sheet, area }, view);
  }

  #siblings(items: readonly Item[], from: number, target: Target, matrix: Matrix, untilMask = false): void {
    const wanted = transformed(grown(target.area, 1), invert(matrix));
    let masked = false;
    for (let at = from; at < items.length; at++) {
      const item = items[at];
      if (!item || item.layer.hidden) continue;
      if (item.layer.mask && untilMask) return;
      masked ||= item.layer.mask;
      if (masked && !item.layer.mask) continue;
      const extent = this.#tree.extent(item, this.#scale);
      if (!overlaps(wanted, extent)) continue;
      if (!masked) this.#item(item, extent, target, matrix);
      else
        this.#mask(item, extent, target, matrix, (inner, to) =>
          this.#siblings(items, at + 1, inner, to, true),
        );
    }
  }

  #item(item: Item, extent: Box, target: Target, outer: Matrix): void {
    const { layer } = item;
    const scale = this.#scale;
    if (layer.opacity === 0 || (layer.id === this.concealed && !item.derived)) return;
    this.work++;
    const [width, height] = [extent.width * scale, extent.height * scale];
    const speck = width * height < SPECK_AREA && Math.max(width, height) < SPECK_LENGTH;
    if (speck || (layer.type === "text" && asNumber(layer.props.fontSize, 12) * scale < SMALLEST_TEXT)) {
      this.#dab(item, extent, target.sheet, outer);
      return;
    }
    this.work += (item.reach * scale) ** 2 / BLURRED_PER_LAYER;
    const children = this.#tree.children(item);
    const look = this.#look(item);
    const blend = blendMode(layer.props.blendMode);
    const filter = filterOf(look, scale);
    const { context } = target.sheet;
    const [only, second] = [...look.fills, ...look.strokes];
    const single = children.length === 0 && !second && !only?.build && item.reach === 0;
    if (!filter && ((layer.opacity === 1 && !blend) || single)) {
      context.globalAlpha = layer.opacity;
      if (blend) context.globalCompositeOperation = blend;
      this.#body(item, look, target, multiply(outer, layer.matrix));
      context.globalAlpha = 1;
      if (blend) context.globalCompositeOperation = "source-over";
      return;
    }
    const bleed = filter ? Math.min(Math.ceil(item.reach * scale), WIDEST_BLEED) : 0;
    const area = pixelsIn(transformed(extent, outer), grown(target.area, bleed));
    const style = {
      globalAlpha: layer.opacity,
      globalCompositeOperation: blend ?? "source-over",
      filter: filter || "none",
    };
    if (area)
      apart(target, area, outer, style, (inner, to) =>
        this.#body(item, look, inner, multiply(to, layer.matrix)),
      );
  }

  #body(item: Item, look: Look, target: Target, matrix: Matrix): void {
    const { sheet } = target;
    const { layer } = item;
    const scale = this.#scale;
    const spot: Spot = { sheet, layer, matrix, scale, picture: (paint) => this.#picture(paint, item, scale) };
    drawDropShadows(look, spot);
    drawParts(look.fills, spot);
    drawInnerShadows(look, spot);
    const children = this.#tree.children(item);
    if (children.length > 0 && layer.clip && this.#spills(item, children)) {
      const { context } = sheet;
      const box = { x: 0, y: 0, width: layer.width, height: layer.height };
      const area = pixelsIn(transformed(box, matrix), target.area);
      context.save();
      sheet.place(matrix);
      if (look.shape) context.clip(look.shape.path, look.shape.rule);
      if (area) this.#siblings(children, 0, { sheet, area }, matrix);
      context.restore();
    } else if (children.length > 0) {
      this.#siblings(children, 0, target, matrix);
    }
    drawParts(look.strokes, spot);
  }

  /** Clipping is slow, and most frames that clip have nothing to cut off. */
  #spills({ layer }: Item, children: readonly Item[]): boolean {
    const scale = this.#scale;
    const corner = layer.props.cornerRadius ? Math.max(...cornerRadii(layer)) * 0.3 : 0;
    const safe = grown({ x: 0, y: 0, width: layer.width, height: layer.height }, 0.4 / scale - corner);
    return children.some((child) => !encloses(safe, this.#tree.extent(child, scale)));
  }

  #mask(mask: Item, extent: Box, target: Target, outer: Matrix, content: Draw): void {
    const { layer } = mask;
    const area = pixelsIn(transformed(extent, outer), target.area);
    if (!area) return;
    const children = this.#tree.children(mask);
    const look = this.#look(mask);
    const { maskType } = layer.props;
    // An opaque shape can mask as a clip, which is far cheaper than by pixels. So can one with no paint.
    const opaque = look.fills.every(({ paint, color }) => paint.type === "solid" && color.length === 7);
    const sharp = opaque && look.strokes.length === 0 && layer.opacity === 1 && mask.reach === 0;
    if (
      look.shape &&
      children.length === 0 &&
      maskType !== "luminance" &&
      (sharp || maskType === "outline")
    ) {
      const { sheet } = target;
      sheet.context.save();
      sheet.place(multiply(outer, layer.matrix));
      sheet.context.clip(look.shape.path, look.shape.rule);
      content({ sheet, area }, outer);
      sheet.context.restore();
      return;
    }
    apart(target, area, outer, {}, (inner, to) => {
      content(inner, to);
      apart(inner, inner.area, to, { globalCompositeOperation: "destination-in" }, (stencil, matrix) => {
        this.#item(mask, extent, stencil, matrix);
        if (maskType === "luminance") lightToAlpha(stencil);
      });
    });
  }

  #dab(item: Item, extent: Box, sheet: Sheet, outer: Matrix): void {
    const { layer } = item;
    item.tint ??= tintOf(layer) || this.#innerTint(item);
    const { tint } = item;
    if (!tint) return;
    const own = layer.type !== "group" && layer.width > 0 && layer.height > 0;
    sheet.place(own ? multiply(outer, layer.matrix) : outer);
    sheet.context.fillStyle = tint;
    if (own) sheet.context.fillRect(0, 0, layer.width, layer.height);
    else sheet.context.fillRect(extent.x, extent.y, extent.width, extent.height);
  }

  #innerTint(item: Item): string {
    let depth = 0;
    for (const layer of this.#tree.backmost(item)) {
      const tint = tintOf(layer);
      // Its siblings are taken to cover as much again.
      const share = (2 * layer.width * layer.height) / (item.layer.width * item.layer.height);
      if (tint) return fade(tint, Math.min(0.8, share || 0.8));
      if (++depth === TINT_DEPTH) break;
    }
    return "";
  }

  #look(item: Item): Look {
    if (item.look) return item.look;
    item.look = item.broken ? placeholderLook(item.layer) : lookOf(item.layer);
    this.#looks.add(item);
    if (item.look.fills.some((part) => !part.region)) {
      this.hasUsedFonts = true;
      this.#wantFont(asString(item.layer.props.fontFamily));
    }
    if (this.#looks.size > MOST_LOOKS) {
      for (const oldest of this.#looks) {
        if (this.#looks.size <= MOST_LOOKS * 0.75) break;
        this.#looks.delete(oldest);
        oldest.look = undefined;
      }
    }
    return item.look;
  }
}

type Draw = (target: Target, matrix: Matrix) => void;
type Blending = Partial<
  Pick<CanvasRenderingContext2D, "globalAlpha" | "globalCompositeOperation" | "filter">
>;

/** Draws an area on a sheet of its own, and lays that on the target as one. */
function apart({ sheet }: Target, area: Box, matrix: Matrix, blending: Blending, draw: Draw): void {
  const { x, y, width, height } = area;
  withSheet(area, (own) => {
    draw(
      { sheet: own, area: { x: 0, y: 0, width, height } },
      { ...matrix, e: matrix.e - x, f: matrix.f - y },
    );
    const { context } = sheet;
    context.save();
    context.resetTransform();
    // A filter would otherwise work on the whole target.
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
    Object.assign(context, blending);
    context.drawImage(own.element, 0, 0, width, height, x, y, width, height);
    context.restore();
  });
}

/** A design's blur radius is twice the standard deviation that filters take. */
function filterOf({ effects, contentShadows }: Look, scale: number): string {
  if (contentShadows.length === 0 && effects.blur === 0) return "";
  const filters = contentShadows
    .filter(({ x, y, blur }) => (Math.hypot(x, y) + blur) * scale >= 1)
    .map(
      ({ x, y, blur, color }) =>
        `drop-shadow(${x * scale}px ${y * scale}px ${(blur * scale) / 2}px ${color})`,
    );
  if (effects.blur * scale >= 1) filters.push(`blur(${(effects.blur * scale) / 2}px)`);
  return filters.join(" ");
}

function lightToAlpha({ sheet: { context }, area }: Target): void {
  const image = context.getImageData(0, 0, area.width, area.height);
  const { data } = image;
  for (let at = 0; at < data.length; at += 4) {
    const light = 0.2126 * (data[at] ?? 0) + 0.7152 * (data[at + 1] ?? 0) + 0.0722 * (data[at + 2] ?? 0);
    data[at + 3] = ((data[at + 3] ?? 0) * light) / 255;
  }
  context.putImageData(image, 0, 0);
}
