// A map for each page, and one for each node. Texts are immutable, and fills and strokes are JSON in one,
// so that each property is a single register, as in the other libraries.
import * as Automerge from "@automerge/automerge";
import { flat, type Move, type Page } from "../workload";
import type { Library, Replica } from "./library";
import { onSnapshots } from "./snapshots";

type Design = Record<string, Record<string, Record<string, unknown>>>;

const AS_JSON = new Set(["fills", "strokes"]);

function mapped(fields: object, change: (value: unknown, key: string) => unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, change(value, key)]));
}

function pack(value: unknown, key: string): unknown {
  const plain = AS_JSON.has(key) ? JSON.stringify(value) : value;
  return typeof plain === "string" ? new Automerge.ImmutableString(plain) : plain;
}

function unpack(value: unknown, key: string): unknown {
  const plain = typeof value === "object" ? `${value}` : value;
  return AS_JSON.has(key) ? JSON.parse(`${plain}`) : plain;
}

function build(pages: Page[]): Uint8Array {
  const mapOf = (nodes: Page): object =>
    Object.fromEntries(nodes.map((node) => [node.id, mapped(flat(node), pack)]));
  return Automerge.save(
    Automerge.from(Object.fromEntries(pages.map((nodes, page) => [`page${page}`, mapOf(nodes)]))),
  );
}

function* edits(snapshot: Uint8Array, _: Page[], moves: Move[]): Iterable<Uint8Array> {
  let doc = Automerge.load<Design>(snapshot);
  for (const { page, id, x, y } of moves) {
    doc = Automerge.change(doc, (draft) => void Object.assign(draft[`page${page}`]?.[id] ?? {}, { x, y }));
    yield Automerge.getLastLocalChange(doc) as Uint8Array;
  }
}

function open(snapshot: Uint8Array): Replica {
  let doc = Automerge.load<Design>(snapshot);
  return {
    apply(update) {
      [doc] = Automerge.applyChanges(doc, [update]);
    },
    read: (page) => Object.values(doc[`page${page}`] ?? {}).map((node) => mapped(node, unpack)),
  };
}

export const library: Library = onSnapshots(build, edits, open);
