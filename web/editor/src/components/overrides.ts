// Resetting an instance's overrides, and carrying them over when it is given another component.
import type { PropsInput } from "@artel/client";
import { splitInner } from "../document/inner";
import { type Derived, deriveInstance, type Entry, listEntries } from "../document/instance";
import { type Layer, readLayer } from "../document/layer";
import type { Model } from "../document/model";
import { asString, type Fields } from "../document/values";
import type { Editor } from "../editor/editor";
import { notify } from "../ui/Notices";
import { componentOf } from "./library";
import { sourcesOf } from "./place";
import { titleOf } from "./variants";

/** What an instance is and where it sits, as opposed to how it differs from its component. */
const OWN = new Set(
  "type component name x y rotation skew mirrored hidden locked mask maskType constraints layoutItem".split(
    " ",
  ),
);
/** These fit only the layer that they were made for. */
const SHAPE = ["width", "height", "fillGeometry", "strokeGeometry", "geometrySize"];
const LAYOUT = new Set([...SHAPE, "x", "y", "rotation", "skew", "mirrored", "glyphs"]);
const LAYOUT_INPUTS = [...SHAPE, "x", "y", "rotation", "fontFamily", "fontSize", "fontWeight", "component"];

/** The stored instance, and the path to the layer within it, which is empty for the instance itself. */
function locate({ id }: Layer): { instance: string; path: string } {
  return splitInner(id) ?? { instance: id, path: "" };
}

function isBelow(path: string, top: string): boolean {
  return top === "" || path.startsWith(`${top};`);
}

/** The keys to remove for this instance or inner layer, and all that it holds, to follow the component. */
function changedKeys(model: Model, layer: Layer): string[] {
  const { instance, path } = locate(layer);
  const stored = model.storedProps(instance);
  if (stored.type !== "instance") return [];
  if (path === "") return Object.keys(stored).filter((key) => !OWN.has(key));
  const isInside = (inner: string): boolean =>
    inner === path ||
    isBelow(inner, path) ||
    model.ancestors(`${instance}/${inner}`).some(({ id }) => id === layer.id);
  const entries = listEntries(stored).filter((entry) => isInside(entry.path));
  if (!entries.some(({ kind }) => kind === "override")) return [];
  // Its place was computed along with its neighbours', which stay.
  const isPlace = ({ kind, path: at, field }: Entry): boolean =>
    kind === "derived" && at === path && (field === "x" || field === "y");
  return entries.filter((entry) => !isPlace(entry)).map(({ key }) => key);
}

export function hasOverrides({ model, selected }: Editor): boolean {
  return selected.some((layer) => changedKeys(model, layer).length > 0);
}

export function resetOverrides(editor: Editor): void {
  editor.edit((tx) => {
    for (const layer of editor.selected)
      tx.unset(locate(layer).instance, ...changedKeys(editor.model, layer));
  });
}

/** Gives each instance, nested ones too, the component that `choose` names for it. */
export function swapInstances(
  editor: Editor,
  instances: readonly Layer[],
  choose: (instance: Layer) => Layer | undefined,
): void {
  const { model } = editor;
  editor.edit((tx) => {
    for (const layer of model.layers(instances.map(({ id }) => id))) {
      const component = choose(layer);
      if (!component || component.id === layer.props.component) continue;
      const sources = sourcesOf(model, component.id);
      const holders = model.ancestors(layer.id).map(({ id, props }) => asString(props.component, id));
      if (holders.some((id) => sources.has(id))) notify("A component cannot contain an instance of itself.");
      else tx.set(locate(layer).instance, swapped(model, layer, component));
    }
  });
}

/** The writes for a swap. An override moves to the layer with the same name and parents, or is dropped. */
function swapped(model: Model, layer: Layer, component: Layer): PropsInput {
  const { instance, path } = locate(layer);
  const before = model.storedProps(instance);
  const after: Record<string, unknown> = { ...before };
  const old = componentOf(model, layer);
  const sameSize = old?.width === component.width && old.height === component.height;
  const keyOf = (field: string, kind = "override"): string => (path ? `${kind}/${path}/${field}` : field);
  after[keyOf("component")] = component.id;
  if (!old || layer.name === titleOf(model, old)) after[keyOf("name")] = titleOf(model, component);
  for (const field of sameSize ? [] : SHAPE) after[keyOf(field)] = after[keyOf(field, "derived")] = undefined;

  const moving = listEntries(before).filter((entry) => isBelow(entry.path, path));
  for (const { key } of moving) after[key] = undefined;
  const oldRoutes = routesOf(model, before);
  // Outer ones go first, since a nested swap decides which layers lie below it.
  const byDepth = [...Map.groupBy(moving, (entry) => entry.path.split(";").length)].sort(([a], [b]) => a - b);
  for (const [, entries] of byDepth) {
    const paths = new Map([...routesOf(model, after)].map(([at, route]) => [route, at]));
    for (const { kind, path: from, field, value } of entries) {
      const to = paths.get(oldRoutes.get(from) ?? "");
      const isLayout = kind === "derived" || (LAYOUT.has(field) && value !== null);
      if (to && (!isLayout || (sameSize && laidOutAlike(model, from, to))))
        after[`${kind}/${to}/${field}`] = value;
    }
  }
  return Object.fromEntries(
    Object.entries(after).filter(([key, value]) => value !== before[key]),
  ) as PropsInput;
}

/** For each inner path, the names that lead to it. Namesakes among siblings are counted off. */
function routesOf(model: Model, props: Fields): Map<string, string> {
  const routes = new Map<string, string>();
  const walk = ({ children }: Derived, above: string): void => {
    const seen = new Map<string, number>();
    for (const child of children) {
      const { name, type } = storedAt(model, child.layer.id);
      const label = JSON.stringify(name ?? type);
      seen.set(label, (seen.get(label) ?? 0) + 1);
      const route = above + label + seen.get(label);
      routes.set(child.layer.id, route);
      walk(child, route);
    }
  };
  const defined = Object.fromEntries(Object.entries(props).filter(([, value]) => value !== undefined));
  walk(deriveInstance(model, readLayer("", "", defined), new Set(), true), "");
  return routes;
}

function storedAt(model: Model, path: string): Fields {
  return model.storedProps(path.slice(path.lastIndexOf(";") + 1));
}

function laidOutAlike(model: Model, from: string, to: string): boolean {
  const [a, b] = [storedAt(model, from), storedAt(model, to)];
  return LAYOUT_INPUTS.every((field) => JSON.stringify(a[field]) === JSON.stringify(b[field]));
}
