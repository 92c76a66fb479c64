// Values travel as the JSON-like subset of MessagePack. The reader is our own because a chunk's columns
// need what the library lacks: skipping a value, and reading one from the middle of a buffer.

import { Encoder } from "@msgpack/msgpack";
import { damaged } from "../error.js";
import type { Value } from "../types.js";
import { FORBIDDEN_KEY, MOST_NESTING } from "./value.js";

const NOTHING = new Uint8Array(0);
const encoder = new Encoder();
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const scratch = new DataView(new ArrayBuffer(8));

/** Below this a loop is quicker than a call to the decoder. */
const SHORT_TEXT_BYTES = 12;

/** The size of a whole value, where its first byte says it. */
const SIZES = new Uint8Array(256).fill(1, 0, 0x80).fill(1, 0xe0);
for (let length = 0; length < 32; length++) SIZES[0xa0 + length] = 1 + length;
SIZES.set([1, 0, 1, 1], 0xc0);
SIZES.set([5, 9, 2, 3, 5, 9, 2, 3, 5, 9], 0xca);

/** No bytes stand for no value. */
export function encodeValue(value: Value | undefined): Uint8Array {
  return value === undefined ? NOTHING : encoder.encode(value);
}

export function decodeValue(bytes: Uint8Array): Value | undefined {
  if (bytes.length === 0) return undefined;
  const reader = new ValueReader(bytes);
  const value = reader.read();
  if (reader.at !== bytes.length) throw damaged("a value is malformed");
  return value;
}

type Token = "scalar" | "text" | "array" | "map";

export class ValueReader {
  at = 0;
  /** What the last token holds: a scalar, or the length of anything else. */
  private scalar: null | boolean | number = null;
  private length = 0;

  constructor(readonly bytes: Uint8Array) {}

  /** The value is frozen throughout. */
  read(nestingLeft = MOST_NESTING): Value {
    const token = this.token(nestingLeft);
    if (token === "scalar") return this.scalar;
    if (token === "text") return this.text();
    let left = this.length;
    if (token === "array") {
      const items: Value[] = [];
      while (left-- > 0) items.push(this.read(nestingLeft - 1));
      return Object.freeze(items);
    }
    const fields: Record<string, Value> = {};
    while (left-- > 0) {
      const key = this.read(0);
      if (typeof key !== "string" || key === FORBIDDEN_KEY) throw damaged("a value has a malformed key");
      fields[key] = this.read(nestingLeft - 1);
    }
    return Object.freeze(fields);
  }

  skip(nestingLeft = MOST_NESTING): void {
    const size = SIZES[this.bytes[this.at] as number];
    if (size) {
      this.take(size);
      return;
    }
    const token = this.token(nestingLeft);
    if (token === "text") this.take(this.length);
    else {
      for (let left = token === "map" ? 2 * this.length : this.length; left > 0; left--) {
        this.skip(nestingLeft - 1);
      }
    }
  }

  private token(nestingLeft: number): Token {
    const marker = this.bytes[this.take(1)] as number;
    if (marker < 0x80) return this.found(marker);
    if (marker >= 0xe0) return this.found(marker - 0x100);
    if (marker >= 0xa0 && marker < 0xc0) return this.sized("text", marker - 0xa0);
    if (marker >= 0xd9 && marker <= 0xdb) return this.sized("text", this.unsigned(1 << (marker - 0xd9)));
    if (marker === 0xc0) return this.found(null);
    if (marker === 0xc2 || marker === 0xc3) return this.found(marker === 0xc3);
    if (marker === 0xca) return this.found(this.copy(4).getFloat32(0) + 0);
    if (marker === 0xcb) return this.found(this.copy(8).getFloat64(0) + 0);
    if (marker >= 0xcc && marker <= 0xce) return this.found(this.unsigned(1 << (marker - 0xcc)));
    if (marker === 0xcf) return this.found(Number(this.copy(8).getBigUint64(0)));
    if (marker >= 0xd0 && marker <= 0xd2) {
      const width = 1 << (marker - 0xd0);
      return this.found(this.copy(width).getInt32(0) >> (32 - 8 * width));
    }
    if (marker === 0xd3) return this.found(Number(this.copy(8).getBigInt64(0)));
    if (nestingLeft > 0) {
      if (marker < 0xa0) return this.sized(marker < 0x90 ? "map" : "array", marker & 0x0f);
      if (marker >= 0xdc)
        return this.sized(marker < 0xde ? "array" : "map", this.unsigned(2 << (marker & 1)));
    }
    throw damaged("a value is malformed");
  }

  private found(scalar: null | boolean | number): Token {
    this.scalar = scalar;
    return "scalar";
  }

  private sized(token: Token, length: number): Token {
    this.length = length;
    return token;
  }

  private text(): string {
    const start = this.take(this.length);
    if (this.length <= SHORT_TEXT_BYTES) {
      let text = "";
      let index = start;
      for (; index < this.at && (this.bytes[index] as number) < 0x80; index++) {
        text += String.fromCharCode(this.bytes[index] as number);
      }
      if (index === this.at) return text;
    }
    return utf8.decode(this.bytes.subarray(start, this.at));
  }

  private unsigned(width: number): number {
    let number = 0;
    for (let index = this.take(width); index < this.at; index++) {
      number = number * 256 + (this.bytes[index] as number);
    }
    return number;
  }

  private copy(width: number): DataView {
    const start = this.take(width);
    for (let index = 0; index < width; index++) scratch.setUint8(index, this.bytes[start + index] as number);
    return scratch;
  }

  /** Returns where the bytes begin. */
  private take(count: number): number {
    const start = this.at;
    this.at += count;
    if (this.at > this.bytes.length) throw damaged("a value is cut short");
    return start;
  }
}
