// What a copy puts on the system's clipboard, and the checked reading of it.
import { type CopiedTree, copyTree, referencesOf } from "../actions/copies";
import type { Box, Matrix, Point } from "../document/geometry";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import { asFields, asList, asNumber, asString } from "../document/values";
import type { Editor } from "../editor/editor";

export interface Clipping {
  file: string;
  cut: boolean;
  /** Back to front, each with its place on the page. */
  layers: { tree: CopiedTree; toPage: Matrix }[];
  bounds: Box;
  /** The corner of the frame that they were in. */
  origin: Point | undefined;
  /** The components, sets and styles that they need, and those that these need. */
  definitions: CopiedTree[];
}

export const MOST_LAYERS = 100_000;
const MOST_CHARACTERS = 64 << 20;
/** HTML is the one rich format that every browser lets a page both write and read. */
const MARK = 'data-artel-layers="';

export function clip({ model, file }: Editor, selected: readonly Layer[], cut: boolean): Clipping {
  const layers = model
    .inPaintOrder(selected)
    .map(({ id }) => ({ tree: copyTree(model, id), toPage: model.toPage(id) }));
  const frame = model.ancestors(selected[0]?.id ?? "").find(({ type }) => type !== "group");
  const origin = frame && frame.type !== "page" ? model.bounds([frame]) : undefined;
  const definitions = definitionsFor(
    model,
    layers.map(({ tree }) => tree),
  );
  return { file: file.id, cut, layers, bounds: model.bounds(selected), origin, definitions };
}

function definitionsFor(model: Model, trees: readonly CopiedTree[]): CopiedTree[] {
  const known = new Set(trees.flat().map(({ id }) => id));
  const all = [...trees];
  // The list grows while it is walked.
  for (const tree of all) {
    for (const id of referencesOf(tree)) {
      const layer = known.has(id) ? undefined : model.layer(id);
      if (layer?.type !== "component" && layer?.type !== "style") continue;
      const found = copyTree(model, model.layer(layer.parent)?.type === "componentSet" ? layer.parent : id);
      for (const node of found) known.add(node.id);
      all.push(found);
    }
  }
  return all.slice(trees.length);
}

export function toHtml(clipping: Clipping): string {
  const json = JSON.stringify(clipping);
  checkSize(clipping, json.length);
  const escaped = json.replace(/[%"&<>'\u0080-\uffff]+/g, (run) =>
    encodeURIComponent(run).replaceAll("'", "%27"),
  );
  return `<span ${MARK}${escaped}"></span>`;
}

export function holdsLayers(html: string): boolean {
  return html.includes(MARK);
}

/** Any program can write to the clipboard, so nothing in it is taken on trust. */
export function fromHtml(html: string): Clipping {
  const start = html.indexOf(MARK) + MARK.length;
  const damaged = new Error("The layers on the clipboard are damaged. Copy them again.");
  let [json, parsed]: [string, unknown] = ["", undefined];
  try {
    json = decodeURIComponent(html.slice(start, html.indexOf('"', start)));
    parsed = JSON.parse(json);
  } catch {
    throw damaged;
  }
  const numbers = <Key extends string>(value: unknown, ...keys: Key[]): Record<Key, number> =>
    Object.fromEntries(keys.map((key) => [key, asNumber(asFields(value)[key])])) as Record<Key, number>;
  const tree = (value: unknown): CopiedTree => {
    const nodes = asList(value).map(asFields);
    if (nodes.length === 0 || nodes.some(({ props }) => asFields(props).type === "page")) throw damaged;
    return nodes.map(({ id, parent, props }) => ({
      id: asString(id),
      parent: asString(parent),
      props: asFields(props),
    }));
  };
  const { file, cut, layers, bounds, origin, definitions } = asFields(parsed);
  const clipping: Clipping = {
    file: asString(file),
    cut: cut === true,
    layers: asList(layers)
      .map(asFields)
      .map((layer) => ({
        tree: tree(layer.tree),
        toPage: numbers(layer.toPage, "a", "b", "c", "d", "e", "f"),
      })),
    bounds: numbers(bounds, "x", "y", "width", "height"),
    origin: origin ? numbers(origin, "x", "y") : undefined,
    definitions: asList(definitions).map(tree),
  };
  if (clipping.layers.length === 0) throw damaged;
  checkSize(clipping, json.length);
  return clipping;
}

export function treesOf({ layers, definitions }: Clipping): CopiedTree[] {
  return [...layers.map(({ tree }) => tree), ...definitions];
}

function checkSize(clipping: Clipping, characters: number): void {
  const count = treesOf(clipping).reduce((sum, tree) => sum + tree.length, 0);
  if (count > MOST_LAYERS || characters > MOST_CHARACTERS) {
    const limit = `${MOST_LAYERS.toLocaleString("en")} layers or ${MOST_CHARACTERS >> 20} MB`;
    throw new Error(`The clipboard takes at most ${limit}. Copy less at a time.`);
  }
}
