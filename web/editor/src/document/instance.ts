import { fitText } from "./fit";
import { hidesChildren, inherit, type Layer, readLayer } from "./layer";
import type { Model } from "./model";
import { asString, type Fields } from "./values";

/** A layer as an instance shows it. Below the instance itself, `layer.id` is an override path. */
export interface Derived {
  layer: Layer;
  children: Derived[];
  /** The component is gone, contains itself, or expands without reasonable end. */
  broken: boolean;
}

/** One instance's entries by path, and the way from that instance to the layers being derived. */
interface Scope {
  entries: ReadonlyMap<string, Fields>;
  prefix: string;
}

/** A few components that each hold ten of the next would otherwise hang the tab. */
const MOST_LAYERS = 20_000;
const DEEPEST = 256;

/**
 * Derives an instance's inner layers, and adds to `sources` every id that the result depends on. Drawing
 * needs neither the hidden layers nor the exact boxes of overridden text, which `forEditing` adds.
 */
export function deriveInstance(
  model: Model,
  instance: Layer,
  sources: Set<string>,
  forEditing = false,
): Derived {
  const open = new Set<string>();
  let budget = MOST_LAYERS;

  const expand = (layer: Layer, outer: readonly Scope[], depth: number): Derived => {
    const id = asString(layer.props.component);
    sources.add(id);
    const component = model.layer(id);
    if (component?.type !== "component" || open.has(id)) return { layer, children: [], broken: true };

    const scopes = [{ entries: entriesOf(layer.props), prefix: "" }, ...outer];
    open.add(id);
    const children = inside(id, scopes, depth);
    open.delete(id);
    return {
      layer: readLayer(layer.id, layer.parent, inherit(component.props, layer.props)),
      children,
      broken: false,
    };
  };

  const inside = (parent: string, scopes: readonly Scope[], depth: number): Derived[] => {
    const children: Derived[] = [];
    if (depth > DEEPEST) budget = 0;
    for (const stored of model.children(parent)) {
      if (--budget < 0) break;
      sources.add(stored.id);
      const path = (scopes.at(-1)?.prefix ?? "") + stored.id;
      const own = model.storedProps(stored.id);
      const props = overridden(stored.id, own, scopes);
      const layer = readLayer(path, parent, forEditing && props !== own ? refitted(props) : props);
      if (layer.hidden && !forEditing) continue;
      if (layer.type === "instance") {
        const deeper = scopes.map(({ entries, prefix }) => ({ entries, prefix: `${prefix}${stored.id};` }));
        children.push(expand(layer, deeper, depth + 1));
      } else {
        const below = hidesChildren(layer) ? [] : inside(stored.id, scopes, depth + 1);
        children.push({ layer, children: below, broken: false });
      }
    }
    return children;
  };

  const derived = expand(instance, [], 0);
  return budget < 0 ? { layer: instance, children: [], broken: true } : derived;
}

/** One of an instance's `override/` or `derived/` properties. */
export interface Entry {
  key: string;
  kind: "override" | "derived";
  path: string;
  field: string;
  value: unknown;
}

/** The derived ones come first, so that of two for the same field the later one counts. */
export function listEntries(props: Fields): Entry[] {
  const entries: Entry[] = [];
  const keys = Object.keys(props);
  for (const kind of ["derived", "override"] as const) {
    const start = `${kind}/`;
    for (const key of keys) {
      const slash = key.startsWith(start) ? key.indexOf("/", start.length) : -1;
      if (slash < 0) continue;
      const [path, field] = [key.slice(start.length, slash), key.slice(slash + 1)];
      entries.push({ key, kind, path, field, value: props[key] });
    }
  }
  return entries;
}

/** The fields that an instance changes, by the path of the inner layer. */
export function entriesOf(props: Fields): Map<string, Fields> {
  const entries = new Map<string, Record<string, unknown>>();
  for (const { path, field, value } of listEntries(props)) {
    const fields: Record<string, unknown> = entries.get(path) ?? Object.create(null);
    fields[field] = value;
    entries.set(path, fields);
  }
  return entries;
}

/** A layer's properties under one instance's fields for it. */
export function withFields(props: Fields, fields: Fields): Fields {
  const retyped = "text" in fields && fields.text !== props.text;
  return { ...props, ...(retyped && { glyphs: null, textRuns: null }), ...fields };
}

/** An override of text stores no size or place, so that those go on following the component. */
export function refitted(props: Fields): Fields {
  return props.type === "text" && !props.glyphs ? { ...props, ...fitText(props) } : props;
}

/** Scopes run from the innermost instance to the outermost, which has the last word. */
function overridden(id: string, stored: Fields, scopes: readonly Scope[]): Fields {
  let props = stored;
  for (const { entries, prefix } of scopes) {
    const fields = entries.get(prefix + id);
    if (fields) props = withFields(props, fields);
  }
  return props;
}
