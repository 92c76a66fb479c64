// A tree for each page, which holds ids, parents and positions. Each node's map holds the rest.
import { LoroDoc, type TreeID } from "loro-crdt";
import type { Move, Page } from "../workload";
import type { Library, Replica } from "./library";
import { onSnapshots } from "./snapshots";

/** As wide as the ids that Loro draws. */
const PEER = "11400714819323198485";

interface Branch {
  meta: object;
  children: Branch[];
}

/** Reloading after each page keeps the WebAssembly heap small. In one go it takes minutes. */
function build(pages: Page[]): Uint8Array {
  let snapshot: Uint8Array | undefined;
  for (const [page, nodes] of pages.entries()) {
    const doc = snapshot ? LoroDoc.fromSnapshot(snapshot) : new LoroDoc();
    doc.setPeerId(PEER);
    const [tree, ids] = [doc.getTree(`page${page}`), new Map<string, TreeID>()];
    for (const { id, parent, props } of nodes) {
      const node = tree.createNode(ids.get(parent));
      const { data } = node;
      ids.set(id, node.id);
      for (const key in props) data.set(key, props[key]);
      data.free();
      node.free();
    }
    snapshot = doc.export({ mode: "snapshot" });
    tree.free();
    doc.free();
  }
  return snapshot ?? new Uint8Array();
}

function* edits(snapshot: Uint8Array, pages: Page[], moves: Move[]): Iterable<Uint8Array> {
  const [doc, ids] = [LoroDoc.fromSnapshot(snapshot), new Map<string, TreeID>()];
  // A node's id is the number of the operation that made it.
  let counter = 0;
  for (const { id, props } of pages.flat()) {
    ids.set(id, `${counter}@${PEER}`);
    counter += 1 + Object.keys(props).length;
  }
  for (const { page, id, x, y } of moves) {
    const from = doc.oplogVersion();
    const data = doc.getTree(`page${page}`).getNodeByID(ids.get(id) as TreeID)?.data;
    data?.set("x", x);
    data?.set("y", y);
    doc.commit();
    yield doc.export({ mode: "update", from });
  }
}

function open(snapshot: Uint8Array): Replica {
  const doc = LoroDoc.fromSnapshot(snapshot);
  const propsIn = ({ meta, children }: Branch): object[] => [meta, ...children.flatMap(propsIn)];
  return {
    apply: (update) => void doc.import(update),
    read: (page) => doc.getTree(`page${page}`).toJSON().flatMap(propsIn),
  };
}

export const library: Library = { ...onSnapshots(build, edits, open), hasTree: true };
