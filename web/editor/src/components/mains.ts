// Making, combining, finding and restoring main components.
import type { PropsInput, Transaction } from "@artel/client";
import { freshName } from "../actions/names";
import { reparent } from "../actions/transform";
import { apply, around, corners, invert, multiply, round } from "../document/geometry";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import type { Editor } from "../editor/editor";
import { attempt } from "../ui/Form";
import { notify } from "../ui/Notices";
import { componentOf, isDeleted, loadPageOf } from "./library";
import { middleOfView } from "./place";
import { choicesOf, FIRST_PROPERTY, isVariant, propertiesOf, variantName } from "./variants";

/** Around and between the variants of a set. */
const GAP = 20;
export const SET_LOOK: PropsInput = {
  type: "componentSet",
  strokes: [{ type: "solid", color: "#9747ff" }],
  strokeAlign: "inside",
  strokeDash: [10, 5],
  cornerRadius: 5,
};

/** A frame or a group gives way to the component, which takes its children. Anything else is wrapped in one. */
export function createComponent(editor: Editor): void {
  const { model, selected } = editor;
  const obstacle = selected.map((layer) => obstacleTo(model, layer)).find(Boolean);
  const [first] = selected;
  if (obstacle) notify(obstacle);
  if (obstacle || !first) return;
  const only = selected.length === 1 ? first : undefined;
  const name = only?.name ?? freshName(model, first.parent, "component");
  let main = "";
  editor.edit((tx) => {
    const replaced = only && (only.type === "frame" || only.type === "group") ? only : undefined;
    if (!replaced) {
      main = wrap(tx, model, selected, { type: "component", name }, 0);
      return;
    }
    const box = model.box(replaced);
    const { x, y } = apply(replaced.matrix, box);
    const place = { x: round(x), y: round(y), width: round(box.width), height: round(box.height) };
    main = tx.create({
      parent: replaced.parent,
      index: model.childIds(replaced.parent).indexOf(replaced.id),
      props: { ...editor.file.get(replaced.id)?.props, ...place, type: "component", name },
    });
    for (const child of model.children(replaced.id))
      tx.move(child.id, { parent: main, props: { x: round(child.x - box.x), y: round(child.y - box.y) } });
    tx.delete(replaced.id);
  });
  if (main) editor.select([main]);
}

function obstacleTo(model: Model, layer: Layer): string | undefined {
  const isMain = ({ type }: Layer): boolean => type === "component" || type === "componentSet";
  const holdsMain = (each: Layer): boolean =>
    isMain(each) || (each.type !== "instance" && model.children(each.id).some(holdsMain));
  const above = model.ancestors(layer.id);
  if (above.some(({ type }) => type === "instance"))
    return "Detach the instance before making a component of its layers.";
  const nested = above.some(({ type }) => type === "component") || holdsMain(layer);
  return nested ? "A main component cannot be inside another. Put an instance of it there." : undefined;
}

export function canCombine({ model, selected }: Editor): boolean {
  return (
    selected.length > 1 && selected.every((layer) => layer.type === "component" && !isVariant(model, layer))
  );
}

export function combineAsVariants(editor: Editor): void {
  let set = "";
  editor.edit((tx) => {
    set = combine(tx, editor.model, editor.selected);
  });
  if (set) editor.select([set]);
}

/** "Button/Primary" and "Button/Quiet" become the set "Button", with the values "Primary" and "Quiet". */
function combine(tx: Transaction, model: Model, components: readonly Layer[]): string {
  const stems = new Set(components.map(({ name }) => name.split("/")[0]?.trim()));
  const stem = stems.size === 1 ? [...stems][0] : undefined;
  const name = stem ?? freshName(model, components[0]?.parent ?? "", "component");
  const set = wrap(tx, model, components, { ...SET_LOOK, name }, GAP);
  const used = new Set<string>();
  for (const { id, name: full } of model.children(set)) {
    const value = unused((stem ? full.split("/").slice(1).join("/").trim() : full) || "Default", used);
    used.add(value);
    if (!full.includes("=")) tx.set(id, { name: variantName([[FIRST_PROPERTY, value]]) });
  }
  return set;
}

/** Copies a variant, or a set's last, to the bottom of the set. A lone component gets a set first. */
export function addVariant(editor: Editor, chosen: Layer): void {
  const { model } = editor;
  let made = "";
  editor.edit((tx) => {
    const set = setOf(model, chosen) ?? model.layer(combine(tx, model, [chosen]));
    const variants = set ? variantsIn(model, set.id) : [];
    const source = variants.find(({ id }) => id === chosen.id) ?? variants.at(-1);
    if (!set || !source) return;
    const choices = new Map(choicesOf(source));
    const [property = FIRST_PROPERTY] = choices.keys();
    choices.set(property, unused(`Variant ${variants.length + 1}`, propertiesOf(variants).get(property)));
    const y = Math.max(...variants.map((each) => each.y + each.height)) + GAP;
    made = copy(tx, editor, source.id, set.id);
    tx.set(made, { name: variantName(choices), y });
    tx.set(set.id, { height: Math.max(set.height, y + source.height + GAP) });
  });
  if (made) editor.select([made]);
}

/** Rewrites the names of a set's variants, or of one. */
export function changeChoices(
  editor: Editor,
  layer: Layer,
  change: (choices: [property: string, value: string][]) => [string, string][],
): void {
  const { model } = editor;
  editor.edit((tx) => {
    const variants = layer.type === "componentSet" ? variantsIn(model, layer.id) : model.layers([layer.id]);
    for (const variant of variants)
      tx.set(variant.id, { name: variantName(change([...choicesOf(variant)])) });
  });
}

/** The layer itself if it is a set, or else the one that holds it. */
export function setOf(model: Model, layer: Layer): Layer | undefined {
  return [layer, model.layer(layer.parent)].find((each) => each?.type === "componentSet");
}

export function variantsIn(model: Model, set: string): Layer[] {
  return model.children(set).filter(({ type }) => type === "component");
}

export function goToMain(editor: Editor, instance: Layer): Promise<void> {
  return attempt("The main component cannot be shown.", async () => {
    const component = componentOf(editor.model, instance);
    const page = component && (await loadPageOf(editor, component.id));
    if (!component || !page) notify("The main component no longer exists.");
    else if (page.hidden) {
      const why = isDeleted(component) ? "was deleted" : "is on a hidden page, as those of libraries are";
      const restore = { label: "Bring it to this page", run: () => restoreComponent(editor, component.id) };
      notify(`The main component ${why}.`, editor.canEdit ? restore : undefined);
    } else {
      if (page.id !== editor.state.page) await editor.showPage(page.id);
      show(editor, component.id);
    }
  });
}

/** Moves a component, or the set that it is in, from a hidden page to the right of all that is on this one. */
export function restoreComponent(editor: Editor, id: string): Promise<void> {
  return attempt("The component was not restored.", async () => {
    const { model } = editor;
    const hidden = (await loadPageOf(editor, id))?.hidden;
    const component = model.layer(id);
    if (!hidden || !component) return;
    const { page } = editor.state;
    const others = model.children(page);
    const taken = others.length > 0 ? model.bounds(others) : { ...middleOfView(editor), width: 0 };
    const props = { x: Math.round(taken.x + taken.width + 5 * GAP), y: Math.round(taken.y) };
    editor.edit((tx) =>
      tx.move(isVariant(model, component) ? component.parent : id, { parent: page, props }),
    );
    show(editor, id);
  });
}

function show(editor: Editor, id: string): void {
  editor.select([id]);
  editor.zoomToFit(editor.selected, 1);
}

/** Makes a layer around these, in the place of the frontmost. */
function wrap(
  tx: Transaction,
  model: Model,
  held: readonly Layer[],
  props: PropsInput,
  margin: number,
): string {
  const layers = model.inPaintOrder(held);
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
  for (const left of model.layers([...new Set(layers.map((layer) => layer.parent))]))
    if (left.type === "group" && !model.hasChildren(left.id)) tx.delete(left.id);
  return wrapper;
}

function copy(tx: Transaction, editor: Editor, id: string, parent: string): string {
  const made = tx.create({ parent, props: editor.file.get(id)?.props });
  for (const child of editor.file.children(id)) copy(tx, editor, child, made);
  return made;
}

export function unused(wanted: string, used: ReadonlySet<string> | undefined): string {
  let name = wanted;
  for (let count = 2; used?.has(name); count++) name = `${wanted} ${count}`;
  return name;
}
