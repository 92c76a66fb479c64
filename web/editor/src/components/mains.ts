// Making, combining, finding and restoring main components.
import type { PropsInput, Transaction } from "@artel/client";
import { wrap } from "../actions/arrange";
import { freshName } from "../actions/names";
import { apply, middleOf, round } from "../document/geometry";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import type { Editor } from "../editor/editor";
import { attempt, notify } from "../ui/Notices";
import { componentOf, isDeleted, loadPageOf } from "./library";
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
  editor.create((tx) => {
    const replaced = only && (only.type === "frame" || only.type === "group") ? only : undefined;
    if (!replaced) return wrap(tx, model, model.inPaintOrder(selected), { type: "component", name });
    const box = model.box(replaced);
    const { x, y } = apply(replaced.matrix, box);
    const place = { x: round(x), y: round(y), width: round(box.width), height: round(box.height) };
    const main = tx.create({
      parent: replaced.parent,
      index: model.childIds(replaced.parent).indexOf(replaced.id),
      props: { ...editor.file.get(replaced.id)?.props, ...place, type: "component", name },
    });
    for (const child of model.children(replaced.id))
      tx.move(child.id, { parent: main, props: { x: round(child.x - box.x), y: round(child.y - box.y) } });
    tx.delete(replaced.id);
    return main;
  });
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
  editor.create((tx) => combine(tx, editor.model, editor.selected));
}

/** "Button/Primary" and "Button/Quiet" become the set "Button", with the values "Primary" and "Quiet". */
function combine(tx: Transaction, model: Model, components: readonly Layer[]): string {
  const stems = new Set(components.map(({ name }) => name.split("/")[0]?.trim()));
  const stem = stems.size === 1 ? [...stems][0] : undefined;
  const name = stem ?? freshName(model, components[0]?.parent ?? "", "component");
  const set = wrap(tx, model, model.inPaintOrder(components), { ...SET_LOOK, name }, GAP);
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
  editor.create((tx) => {
    const set = setOf(model, chosen) ?? model.layer(combine(tx, model, [chosen]));
    const variants = set ? variantsIn(model, set.id) : [];
    const source = variants.find(({ id }) => id === chosen.id) ?? variants.at(-1);
    if (!set || !source) return undefined;
    const choices = new Map(choicesOf(source));
    const [property = FIRST_PROPERTY] = choices.keys();
    choices.set(property, unused(`Variant ${variants.length + 1}`, propertiesOf(variants).get(property)));
    const y = Math.max(...variants.map((each) => each.y + each.height)) + GAP;
    const made = copy(tx, editor, source.id, set.id);
    tx.set(made, { name: variantName(choices), y });
    tx.set(set.id, { height: Math.max(set.height, y + source.height + GAP) });
    return made;
  });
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
    const taken = others.length > 0 ? model.bounds(others) : { ...middleOf(editor.view), width: 0 };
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
