import type { PropsInput, Transaction } from "@artel/client";
import { isVariant } from "../components/variants";
import { around, corners, invert, multiply, round } from "../document/geometry";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import type { Editor } from "../editor/editor";
import { notify } from "../ui/Notices";
import { freshName } from "./names";
import { reparent } from "./transform";

export function group(editor: Editor, type: "group" | "frame"): void {
  const { model } = editor;
  const layers = model.inPaintOrder(editor.stored);
  const front = layers.at(-1);
  if (!front) return;
  if (layers.some((layer) => isVariant(model, layer)))
    notify("Variants stay directly in their set, and cannot be grouped.");
  else editor.create((tx) => wrap(tx, model, layers, { type, name: freshName(model, front.parent, type) }));
}

/** Makes a layer around these, which are back to front, in the place of the last. */
export function wrap(
  tx: Transaction,
  model: Model,
  layers: readonly Layer[],
  props: PropsInput,
  margin = 0,
): string {
  const { id: front = "", parent = "" } = layers.at(-1) ?? {};
  const toParent = invert(model.toPage(parent));
  const { x, y, width, height } = around(
    layers.flatMap((layer) =>
      corners({ box: model.box(layer), matrix: multiply(toParent, model.toPage(layer.id)) }),
    ),
  );
  const wrapper = tx.create({
    parent,
    index: model.childIds(parent).indexOf(front) + 1,
    props: {
      ...props,
      x: round(x - margin),
      y: round(y - margin),
      width: round(width + 2 * margin),
      height: round(height + 2 * margin),
    },
  });
  for (const layer of layers) reparent(tx, model, layer, wrapper);
  removeEmptied(tx, model, layers);
  return wrapper;
}

export function ungroup(editor: Editor): void {
  const { model, file } = editor;
  const selection: string[] = [];
  editor.edit((tx) => {
    for (const layer of editor.stored) {
      if (!["group", "frame"].includes(layer.type) || !model.hasChildren(layer.id)) {
        selection.push(layer.id);
        continue;
      }
      let index = file.children(layer.parent).indexOf(layer.id);
      for (const child of model.children(layer.id)) {
        reparent(tx, model, child, layer.parent, index++);
        selection.push(child.id);
      }
      tx.delete(layer.id);
    }
  });
  editor.select(selection);
}

export function reorder(editor: Editor, way: "front" | "forward" | "backward" | "back"): void {
  const { model, file } = editor;
  const selected = new Set(editor.state.selection);
  const step = way === "front" || way === "forward" ? 1 : -1;
  // The layer that leads goes first, and the others stop behind it, so they keep their order.
  const layers = model.inPaintOrder(editor.stored);
  if (step > 0) layers.reverse();
  editor.edit((tx) => {
    for (const { id, parent } of layers) {
      const siblings = file.children(parent);
      const from = siblings.indexOf(id);
      const passable = (at: number): boolean => at in siblings && !selected.has(siblings[at] ?? "");
      let index = from;
      while (passable(index + step) && (index === from || way === "front" || way === "back")) index += step;
      if (index !== from) tx.move(id, { parent, index });
    }
  });
}

/** Puts layers into `parent`, right in front of the sibling `behind`, or at the back without one. */
export function place(
  editor: Editor,
  layers: readonly Layer[],
  parent: string,
  behind: string | undefined,
): void {
  const { model, file } = editor;
  editor.edit((tx) => {
    let previous = behind;
    for (const layer of model.inPaintOrder(layers)) {
      const siblings = file.children(parent);
      const [own, after] = [siblings.indexOf(layer.id), siblings.indexOf(previous ?? "")];
      reparent(tx, model, layer, parent, own >= 0 && own < after ? after : after + 1);
      previous = layer.id;
    }
    removeEmptied(tx, editor.model, layers);
  });
}

export function remove(editor: Editor, layers: readonly Layer[] = editor.selected): void {
  editor.edit((tx) => {
    for (const { id } of layers) tx.delete(id);
    removeEmptied(tx, editor.model, layers);
  });
}

export function toggle(editor: Editor, layers: readonly Layer[], key: "hidden" | "locked" | "mask"): void {
  const on = !layers.every((layer) => layer[key]);
  editor.edit((tx) => {
    for (const { id } of layers) tx.set(id, { [key]: on || undefined });
  });
}

/** A group is only its children, so it goes with the last of them. */
function removeEmptied(tx: Transaction, model: Model, departed: readonly Layer[]): void {
  for (const id of new Set(departed.map((layer) => layer.parent))) {
    let parent = model.layer(id);
    while (parent?.type === "group" && !model.hasChildren(parent.id)) {
      tx.delete(parent.id);
      parent = model.layer(parent.parent);
    }
  }
}
