// Making, combining, finding and restoring main components.
import type { Transaction } from "@artel/client";
import { group, ungroup } from "../actions/arrange";
import { freshName } from "../actions/names";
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
const SET_LOOK = {
  type: "componentSet",
  strokes: [{ type: "solid", color: "#9747ff" }],
  strokeAlign: "inside",
  strokeDash: [10, 5],
  cornerRadius: 5,
};

/** A frame becomes the component itself. Anything else is wrapped in one. */
export function createComponent(editor: Editor): void {
  const { model, selected } = editor;
  const obstacle = selected.map((layer) => obstacleTo(model, layer)).find(Boolean);
  if (obstacle) {
    notify(obstacle);
    return;
  }
  const only = selected.length === 1 ? selected[0] : undefined;
  asOneStep(editor, () => {
    const main = only?.type === "frame" ? only : wrap(editor);
    if (!main) return;
    if (only?.type === "group") {
      editor.select([only.id]);
      ungroup(editor);
    }
    const name = only?.name ?? freshName(model, main.parent, "component");
    editor.edit((tx) => tx.set(main.id, { type: "component", name }));
    editor.select([main.id]);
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

/** "Button/Primary" and "Button/Quiet" become the set "Button", with the values "Primary" and "Quiet". */
export function combineAsVariants(editor: Editor): void {
  const components = editor.selected;
  const stems = new Set(components.map(({ name }) => name.split("/")[0]?.trim()));
  const name = stems.size === 1 ? [...stems][0] : undefined;
  const used = new Set<string>();
  asOneStep(editor, () => {
    const set = wrap(editor);
    if (!set) return;
    editor.edit((tx) => {
      const box = {
        x: set.x - GAP,
        y: set.y - GAP,
        width: set.width + 2 * GAP,
        height: set.height + 2 * GAP,
      };
      tx.set(set.id, { ...SET_LOOK, ...box, name: name ?? freshName(editor.model, set.parent, "component") });
      for (const { id, x, y, name: full } of editor.model.children(set.id)) {
        const value = unused((name ? full.split("/").slice(1).join("/").trim() : full) || "Default", used);
        used.add(value);
        const named = full.includes("=") ? full : variantName([[FIRST_PROPERTY, value]]);
        tx.set(id, { x: x + GAP, y: y + GAP, name: named });
      }
    });
  });
}

/** Copies the selected variant, or a set's last, to the bottom of the set. A lone component gets a set first. */
export function addVariant(editor: Editor): void {
  const { model } = editor;
  const [chosen] = editor.selected;
  if (!chosen) return;
  asOneStep(editor, () => {
    if (chosen.type === "component" && !isVariant(model, chosen)) combineAsVariants(editor);
    const set = chosen.type === "componentSet" ? chosen : model.ancestors(chosen.id)[0];
    const variants = set ? variantsIn(model, set.id) : [];
    const source = variants.find(({ id }) => id === chosen.id) ?? variants.at(-1);
    if (set?.type !== "componentSet" || !source) return;
    const choices = new Map(choicesOf(source));
    const [property = FIRST_PROPERTY] = choices.keys();
    choices.set(property, unused(`Variant ${variants.length + 1}`, propertiesOf(variants).get(property)));
    const y = Math.max(...variants.map((each) => each.y + each.height)) + GAP;
    let made = "";
    editor.edit((tx) => {
      made = copy(tx, editor, source.id, set.id);
      tx.set(made, { name: variantName(choices), y });
      tx.set(set.id, { height: Math.max(set.height, y + source.height + GAP) });
    });
    editor.select([made]);
  });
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

/** Gives the new frame around the selection, unless the edit failed. */
function wrap(editor: Editor): Layer | undefined {
  const before = editor.state.selection;
  group(editor, "frame");
  return editor.selected.find(({ id }) => !before.includes(id));
}

function copy(tx: Transaction, editor: Editor, id: string, parent: string): string {
  const made = tx.create({ parent, props: editor.file.get(id)?.props });
  for (const child of editor.file.children(id)) copy(tx, editor, child, made);
  return made;
}

function unused(wanted: string, used: ReadonlySet<string> | undefined): string {
  let name = wanted;
  for (let count = 2; used?.has(name); count++) name = `${wanted} ${count}`;
  return name;
}

let stepping = false;

/** Gestures do not nest, so only the outermost call opens one. */
function asOneStep({ file }: Editor, run: () => void): void {
  const gesture = stepping ? undefined : file.gesture();
  stepping = true;
  try {
    run();
  } finally {
    stepping = !gesture;
    gesture?.end();
  }
}
