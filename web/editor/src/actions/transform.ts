import type { PropsInput, Transaction } from "@artel/client";
import { fitText } from "../document/fit";
import {
  apply,
  compose,
  decompose,
  invert,
  type Matrix,
  middleOf,
  multiply,
  type Outline,
  type Point,
  round,
  scaling,
} from "../document/geometry";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import type { Editor } from "../editor/editor";

/** A layer as it was when a drag began. Each step starts from this, so rounding never adds up. */
export interface Held {
  layer: Layer;
  toPage: Matrix;
  /** Only a group's, which scale with it. */
  children: Held[];
}

export function hold(model: Model, layer: Layer): Held {
  const children = layer.type === "group" ? model.children(layer.id).map((child) => hold(model, child)) : [];
  return { layer, toPage: model.toPage(layer.id), children };
}

/** Writes only what differs, so that a colleague's change to another property stands. */
export function setChanged(tx: Transaction, model: Model, id: string, props: PropsInput): void {
  const now = model.layer(id)?.props;
  const changed = Object.entries(props).filter(([key, value]) => now?.[key] !== value);
  if (now && changed.length > 0) tx.set(id, Object.fromEntries(changed));
}

/** The properties that put a layer at `toPage` when it lies in `parent`. */
export function placementIn(model: Model, parent: string, toPage: Matrix): PropsInput {
  const { x, y, rotation, skew, mirrored } = decompose(multiply(invert(model.toPage(parent)), toPage));
  return {
    x: round(x),
    y: round(y),
    rotation: round(rotation) || undefined,
    skew: round(skew) || undefined,
    mirrored: mirrored || undefined,
  };
}

/** Moves a layer in the tree and leaves it as it looks on the page. */
export function reparent(tx: Transaction, model: Model, layer: Layer, parent: string, index?: number): void {
  if (layer.parent === parent) {
    tx.move(layer.id, { parent, index });
    return;
  }
  const { x, y, ...turn } = placementIn(model, parent, model.toPage(layer.id));
  const turned = Object.entries(turn).filter(([key, value]) => layer.props[key] !== value);
  tx.move(layer.id, { parent, index, props: { x, y, ...Object.fromEntries(turned) } });
}

/** Puts a layer's origin at a point of the page, whatever its parent is by now. */
export function moveTo(tx: Transaction, model: Model, id: string, point: Point): void {
  const layer = model.layer(id);
  if (!layer) return;
  const { x, y } = apply(invert(model.toPage(layer.parent)), point);
  const moved = Object.entries({ x, y }).filter(
    ([key, value]) => Math.abs(value - layer[key as "x" | "y"]) > 0.004,
  );
  if (moved.length > 0) tx.set(id, Object.fromEntries(moved.map(([key, value]) => [key, round(value)])));
}

/** Moves a layer by a distance on the page. */
export function shift(tx: Transaction, model: Model, id: string, by: Point): void {
  const { e, f } = model.toPage(id);
  moveTo(tx, model, id, { x: e + by.x, y: f + by.y });
}

export function nudge(editor: Editor, by: Point): void {
  editor.edit((tx) => {
    for (const { id } of editor.movable) shift(tx, editor.model, id, by);
  });
}

/** Turns or mirrors layers by a transform of the page, from where `held` says that they were. */
export function transformLayers(
  editor: Editor,
  held: readonly { id: string; toPage: Matrix }[],
  by: Matrix,
): void {
  const { model } = editor;
  editor.edit((tx) => {
    for (const { id, toPage } of held) {
      const parent = model.layer(id)?.parent;
      if (parent) setChanged(tx, model, id, placementIn(model, parent, multiply(by, toPage)));
    }
  });
}

export function flip(editor: Editor, axis: "x" | "y"): void {
  const { model, movable } = editor;
  const held = movable.map(({ id }) => ({ id, toPage: model.toPage(id) }));
  const [x, y] = axis === "x" ? [-1, 1] : [1, -1];
  transformLayers(editor, held, scaling(x, y, middleOf(model.bounds(movable))));
}

/** The transform of the page that scales along an outline's axes, about one of its own points. */
export function scalingOf({ matrix }: Outline, x: number, y: number, about: Point): Matrix {
  return multiply(matrix, multiply(scaling(x, y, about), invert(matrix)));
}

/** Resizes a layer as a transform of the page would. It keeps its angle. */
export function scale(tx: Transaction, model: Model, { layer, toPage, children }: Held, by: Matrix): void {
  const scaled = multiply(by, toPage);
  const width = round((layer.width * Math.hypot(scaled.a, scaled.b)) / Math.hypot(toPage.a, toPage.b));
  const height = round((layer.height * Math.hypot(scaled.c, scaled.d)) / Math.hypot(toPage.c, toPage.d));
  moveTo(tx, model, layer.id, { x: scaled.e, y: scaled.f });
  setChanged(tx, model, layer.id, layer.type === "text" ? textBox(layer, width, height) : { width, height });
  for (const child of children) scale(tx, model, child, by);
}

/** A side that was resized no longer follows the text. The height goes on doing so if only the width was. */
function textBox({ props, ...was }: Layer, width: number, height: number): PropsInput {
  const follows = props.autoWidth === true || props.autoHeight === true;
  if (height !== was.height || !follows)
    return { width, height, autoWidth: undefined, autoHeight: undefined };
  if (width === was.width) return { width, height, autoWidth: props.autoWidth === true || undefined };
  const wrapped = { width, height, autoWidth: undefined, autoHeight: true };
  return { ...wrapped, ...fitText({ ...props, ...wrapped }) };
}

/** Turns a layer about its middle. */
export function rotateTo(tx: Transaction, model: Model, layer: Layer, degrees: number): void {
  const middle = middleOf(model.box(layer));
  const rotation = round(degrees - 360 * Math.round(degrees / 360));
  const [before, after] = [apply(layer.matrix, middle), apply(compose({ ...layer, rotation }), middle)];
  setChanged(tx, model, layer.id, {
    rotation: rotation || undefined,
    x: round(layer.x + before.x - after.x),
    y: round(layer.y + before.y - after.y),
  });
}
