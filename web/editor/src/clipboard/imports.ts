// Brings along what layers from another file need: their images, components and styles.

import { type ArtelFile, openFile, type Transaction } from "@artel/client";
import { type CopiedTree, type Copier, copyTree, referencesOf } from "../actions/copies";
import { createShelf, findShelf } from "../actions/pages";
import { api } from "../api";
import { isHash } from "../document/values";
import type { Editor } from "../editor/editor";
import { type Clipping, treesOf } from "./clipping";

const SHELF = "Pasted components";
const SOURCE_WAIT_MS = 15_000;

/** Gives how many images and videos could not be brought. */
export async function importAssets({ file }: Editor, clipping: Clipping): Promise<number> {
  const hashes = new Set<string>();
  JSON.stringify(treesOf(clipping), (key, value: unknown) => {
    if (key === "hash" && isHash(value)) hashes.add(value);
    return value;
  });
  if (file.status !== "online") return hashes.size;
  let source: Promise<ArtelFile> | undefined;
  let missing = 0;
  for (const hash of hashes) {
    try {
      // Within a team, the server copies the bytes itself.
      const { asset } = await api.post("/files/{id}/assets", { id: file.id, body: { hash } });
      if (asset) continue;
      source ??= openFile({
        file: clipping.file,
        offline: false,
        signal: AbortSignal.timeout(SOURCE_WAIT_MS),
      });
      await file.addAsset(await (await source).loadAsset(hash));
    } catch {
      missing++;
    }
  }
  void source?.then(
    (opened) => opened.close(),
    () => undefined,
  );
  return missing;
}

/** The hidden page on which pasted components and styles are kept. */
export function shelfOf({ model }: Editor): string | undefined {
  return findShelf(model, SHELF);
}

/** Creates the definitions that this file lacks. Those of an earlier paste are used again if they are unchanged. */
export function importDefinitions(editor: Editor, tx: Transaction, copier: Copier, clipping: Clipping): void {
  const { model } = editor;
  let shelf = shelfOf(editor);
  const earlier = new Map(model.children(shelf ?? "").map(({ id, props }) => [props.copiedFrom, id]));
  const fingerprint = fingerprinter(clipping);
  for (const tree of clipping.definitions) {
    const print = fingerprint(tree);
    const copiedFrom = `${clipping.file} ${tree[0]?.id} ${print}`;
    const twin = print === undefined ? [] : copyTree(model, earlier.get(copiedFrom) ?? "");
    if (twin.length === tree.length) {
      for (const [at, { id }] of tree.entries()) copier.made.set(id, twin[at]?.id ?? "");
      continue;
    }
    shelf ??= createShelf(tx, SHELF);
    copier.create(tree, { parent: shelf, props: { copiedFrom: print && copiedFrom } });
  }
}

/** A hash of a definition and of all that it needs. There is none if it needs one of the pasted layers, or itself. */
function fingerprinter({ definitions, layers }: Clipping): (tree: CopiedTree) => string | undefined {
  const holders = new Map(definitions.flatMap((tree) => tree.map(({ id }) => [id, tree] as const)));
  const pasted = new Set(layers.flatMap(({ tree }) => tree.map(({ id }) => id)));
  const known = new Map<CopiedTree, string | undefined>();
  const fingerprint = (tree: CopiedTree): string | undefined => {
    if (known.has(tree)) return known.get(tree);
    known.set(tree, undefined);
    const needed = [...referencesOf(tree)].map((id) => {
      const holder = holders.get(id);
      return pasted.has(id) ? undefined : holder && holder !== tree ? fingerprint(holder) : id;
    });
    // Where the definition itself lies makes no difference to its instances.
    const content = tree.map(({ id, props }, at) => [id, at === 0 ? { ...props, x: 0, y: 0 } : props]);
    if (!needed.includes(undefined)) known.set(tree, hashOf(JSON.stringify([content, needed])));
    return known.get(tree);
  };
  return fingerprint;
}

/** FNV-1a. It only tells versions of one definition apart, and must not wait as `crypto.subtle` would. */
function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}
