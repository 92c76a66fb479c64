// A map for each page, and one for each node. Fills and strokes are plain values, replaced whole.
import * as Y from "yjs";
import { flat, type Move, type Page } from "../workload";
import type { Library } from "./library";
import { onSnapshots } from "./snapshots";

function pageIn(doc: Y.Doc, page: number): Y.Map<Y.Map<unknown>> {
  return doc.getMap(`page${page}`);
}

export function build(pages: Page[]): Uint8Array {
  const doc = new Y.Doc();
  // As wide as the ids that Yjs draws.
  doc.clientID = 0x9e37_79b9;
  doc.transact(() => {
    for (const [page, nodes] of pages.entries())
      for (const node of nodes) pageIn(doc, page).set(node.id, new Y.Map(Object.entries(flat(node))));
  });
  return Y.encodeStateAsUpdate(doc);
}

export function load(snapshot: Uint8Array): Y.Doc {
  const doc = new Y.Doc();
  Y.applyUpdate(doc, snapshot);
  return doc;
}

export function read(doc: Y.Doc, page: number): object[] {
  return Array.from(pageIn(doc, page).values(), (node) => node.toJSON());
}

export function* edits(snapshot: Uint8Array, _: Page[], moves: Move[]): Iterable<Uint8Array> {
  const [doc, made] = [load(snapshot), [] as Uint8Array[]];
  doc.on("update", (update) => made.push(update));
  for (const { page, id, x, y } of moves) {
    const node = pageIn(doc, page).get(id);
    doc.transact(() => [node?.set("x", x), node?.set("y", y)]);
    yield* made.splice(0);
  }
}

export const library: Library = onSnapshots(build, edits, (snapshot) => {
  const doc = load(snapshot);
  return { apply: (update) => Y.applyUpdate(doc, update), read: (page) => read(doc, page) };
});
