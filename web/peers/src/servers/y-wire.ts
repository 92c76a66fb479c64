// The sync and awareness messages of Yjs, which Hocuspocus and y-sweet share.
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as Y from "yjs";
import * as yjs from "../libraries/yjs";
import type { Move, Page, Point } from "../workload";
import type { Listener } from "./adapter";

type Part = number | string | Uint8Array;

export const SYNC = 0;
const AWARENESS = 1;
const [STEP_1, STEP_2, UPDATE] = [0, 1, 2];

export const ASK_FOR_ALL: Part[] = [SYNC, STEP_1, Uint8Array.of(0)];

/** Numbers become varints. Strings and bytes get their length in front. */
export function encode(...parts: Part[]): Uint8Array {
  return encoding.encode((encoder) => {
    for (const part of parts) {
      if (typeof part === "number") encoding.writeVarUint(encoder, part);
      else if (typeof part === "string") encoding.writeVarString(encoder, part);
      else encoding.writeVarUint8Array(encoder, part);
    }
  });
}

export function update(bytes: Uint8Array): Part[] {
  return [SYNC, UPDATE, bytes];
}

export function cursor(client: number, point: Point, index: number): Part[] {
  const state = JSON.stringify({ name: `User ${client}`, cursor: point });
  return [AWARENESS, encode(1, 0x7000_0000 + client, index + 1, state)];
}

export function receiveSync(decoder: decoding.Decoder, listener: Listener): void {
  const [type, bytes] = [decoding.readVarUint(decoder), decoding.readVarUint8Array(decoder)];
  if (type === STEP_2) listener.opened(() => yjs.read(yjs.load(bytes), 0));
  if (type !== UPDATE) return;
  // A move is two items: x, and then y.
  for (const item of Y.decodeUpdate(bytes).structs) {
    if (item.id.clock % 2 === 0 && item instanceof Y.Item) listener.moved(item.content.getContent()[0]);
  }
}

export function prepare(pages: Page[], moves: Move[]): Uint8Array[] {
  return [...yjs.edits(yjs.build(pages), pages, moves)];
}
