// A layer names its style and also holds a copy of the value, so that drawing and exporting never look one up.

import { type PropsInput, ROOT, type Transaction } from "@artel/client";
import { createShelf, findShelf } from "../actions/pages";
import { FONT_PROPERTIES, setEffects, setLook, setPaints, setText } from "../actions/style";
import { listEntries } from "../document/instance";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import { asList, asString, type Fields } from "../document/values";
import type { Editor } from "../editor/editor";
import { loadAllPages, loadPageOf } from "./library";

export type StyleType = "fill" | "text" | "effect";

/** The property that names a style, and the type of style that it takes. */
export const LINKS = {
  fillStyle: "fill",
  strokeStyle: "fill",
  textStyle: "text",
  effectStyle: "effect",
} as const;
export type Link = keyof typeof LINKS;

export const STYLE_NAMES: Record<StyleType, string> = { fill: "Colour", text: "Text", effect: "Effect" };
const HELD: Record<StyleType, readonly string[]> = {
  fill: ["fills"],
  text: FONT_PROPERTIES,
  effect: ["effects"],
};
/** The hidden page that new styles go on. */
export const SHELF = "Styles";

export function styleTypeOf({ type, props }: Layer): StyleType | undefined {
  return type === "style"
    ? (Object.keys(HELD) as StyleType[]).find((each) => each === props.styleType)
    : undefined;
}

/** The properties that a style of this type holds, with `undefined` for those that are lacking. */
export function heldBy(type: StyleType, props: Fields): PropsInput {
  return Object.fromEntries(HELD[type].map((key) => [key, props[key] ?? undefined])) as PropsInput;
}

/** What a layer has now where a style would go, in the form of a style's properties. */
export function valueAt({ props }: Layer, link: Link): PropsInput {
  return heldBy(LINKS[link], link === "strokeStyle" ? { fills: props.strokes } : props);
}

/** The style was edited while this layer was being linked to it, by someone who had not seen that. */
export function isBehind(layer: Layer, link: Link, style: Layer): boolean {
  const inOrder = (_: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value) ? Object.entries(value).sort() : value;
  const text = (value: PropsInput): string =>
    JSON.stringify(
      Object.values(value).map((each) => each ?? []),
      inOrder,
    );
  return text(valueAt(layer, link)) !== text(heldBy(LINKS[link], style.props));
}

export function applyStyle(tx: Transaction, layer: Layer, link: Link, { id, props }: Layer): void {
  if (link === "textStyle") setText(tx, layer, { ...heldBy("text", props), textStyle: id });
  else if (link === "effectStyle") setEffects(tx, layer, asList(props.effects), id);
  else setPaints(tx, layer, link === "fillStyle" ? "fills" : "strokes", asList(props.fills), id);
}

/** The layer keeps its look. Inside an instance that look has to be its own, or it would follow the component's. */
export function unlinkStyle(tx: Transaction, layer: Layer, link: Link): void {
  const value = valueAt(layer, link);
  setLook(tx, layer, { ...(link === "strokeStyle" ? { strokes: value.fills } : value), [link]: undefined });
}

export function createStyle(
  tx: Transaction,
  model: Model,
  type: StyleType,
  name: string,
  value: Fields,
): Layer | undefined {
  const shelf = findShelf(model, SHELF) ?? createShelf(tx, SHELF);
  return model.layer(
    tx.create({ parent: shelf, props: { type: "style", styleType: type, name, ...heldBy(type, value) } }),
  );
}

/** Changes a style and, in the same step, every layer of the file that uses it. */
export async function changeStyle(editor: Editor, id: string, changes: PropsInput): Promise<void> {
  const { model, file } = editor;
  const restyles = Object.keys(changes).some((key) => key !== "name");
  if (restyles) await loadAllPages(file);
  if (!model.layer(id)) throw new Error("someone has deleted this style");
  editor.edit((tx) => {
    tx.set(id, changes);
    const style = model.layer(id);
    if (!style || !restyles) return;
    for (const [user, link] of usersOf(editor, id)) {
      const layer = model.layer(user);
      if (layer) applyStyle(tx, layer, link, style);
    }
  });
}

/** Its layers keep their look, and its id, so that undo links them again. */
export async function deleteStyle(editor: Editor, id: string): Promise<void> {
  await loadPageOf(editor, id);
  editor.edit((tx) => tx.delete(id));
}

/** Layers that name the style themselves or in an override. Instances that inherit it follow their component. */
function usersOf({ file }: Editor, style: string): [layer: string, link: Link][] {
  const links = Object.keys(LINKS) as Link[];
  const users: [string, Link][] = [];
  const all = [ROOT];
  for (const id of all) {
    for (const child of file.children(id)) all.push(child);
    const props = file.get(id)?.props ?? {};
    for (const link of links) if (props[link] === style) users.push([id, link]);
    if (props.type !== "instance") continue;
    for (const { path, field, value } of listEntries(props)) {
      const link = value === style && links.find((each) => each === field);
      if (link) users.push([`${id}/${path}`, link]);
    }
  }
  return users;
}

export function linkedId({ props }: Layer, link: Link): string {
  return asString(props[link]);
}
