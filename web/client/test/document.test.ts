import { describe, expect, test } from "vitest";
import { DecodedChunk } from "../src/document/chunk.js";
import { Document } from "../src/document/document.js";
import { decodeValue, encodeValue, ValueReader } from "../src/document/msgpack.js";
import { between, isPosition } from "../src/document/position.js";
import { readReason } from "../src/document/reason.js";
import { compareKeys, toWrites } from "../src/document/value.js";
import { Reason } from "../src/gen/artel/document.js";
import { Chunk } from "../src/gen/artel/storage.js";
import { fromHex, toHex } from "../src/hex.js";
import type { PropsInput } from "../src/index.js";
import { Random } from "./support/random.js";

describe("positions", () => {
  function longestAfterInserting(pick: (length: number) => number): number {
    const list: string[] = [];
    while (list.length < 10_000) {
      const index = pick(list.length);
      list.splice(index, 0, between(list[index - 1], list[index]));
    }
    expect(list.every((position, index) => isPosition(position) && (list[index - 1] ?? "") < position)).toBe(
      true,
    );
    return Math.max(...list.map((position) => position.length));
  }

  test("stay short under repeated insertion at one spot", () => {
    expect(longestAfterInserting((length) => length)).toBeLessThan(8);
    expect(longestAfterInserting(() => 0)).toBeLessThan(8);
    expect(longestAfterInserting((length) => Math.min(length, 1))).toBeLessThan(8);
    expect(longestAfterInserting((length) => Math.max(length - 1, 0))).toBeLessThan(8);
  });

  test("have room between any two", () => {
    const random = new Random(1);
    longestAfterInserting((length) => random.below(length + 1));
    const awkward = (): string =>
      Array.from({ length: 1 + random.below(6) }, () => random.pick([..." !O}~"])).join("");
    for (let round = 0; round < 20_000; round++) {
      const [low = "", high = ""] = [awkward(), awkward()].sort();
      if (low === high || !isPosition(low) || !isPosition(high)) continue;
      const found = between(low, high);
      expect(isPosition(found) && low < found && found < high, `"${low}" "${found}" "${high}"`).toBe(true);
    }
  });
});

describe("values", () => {
  test("survive encoding, and can be skipped", () => {
    const random = new Random(2);
    for (let round = 0; round < 2000; round++) {
      const value = random.value(2);
      const bytes = encodeValue(value);
      expect(decodeValue(bytes)).toEqual(value);
      const reader = new ValueReader(bytes);
      reader.skip();
      expect(reader.at).toBe(bytes.length);
    }
    const long = { text: "a".repeat(70_000), list: Array(70_000).fill(1) };
    expect(decodeValue(encodeValue(long))).toEqual(long);
  });

  test.each([
    [127, "7f"],
    [128, "cc80"],
    [-33, "d0df"],
    [-70_000, "d2fffeee90"],
    [2 ** 32, "cf0000000100000000"],
    [2 ** 53, "cb4340000000000000"],
    [0.5, "cb3fe0000000000000"],
  ])("%d is encoded as the shortest integer, or else in 64 bits", (number, hex) => {
    expect(toHex(encodeValue(number))).toBe(hex);
  });

  test.each(["c1", "c400", "810101", "0101", "ddff000000", "a561", `${"91".repeat(96)}90`])(
    "the malformed bytes %s are refused",
    (hex) => expect(() => decodeValue(fromHex(hex))).toThrow(/damaged/),
  );

  test("are copied, frozen, and made what everyone else will decode", () => {
    const input = { list: [{ zero: -0, gone: undefined }], text: "a\ud800😀" };
    const { list, text } = Object.fromEntries(toWrites(input));
    input.list.pop();
    expect([list, text]).toStrictEqual([[{ zero: 0 }], "a\ufffd😀"]);
    expect([list, (list as object[])[0]].every(Object.isFrozen)).toBe(true);
  });

  test("that JSON cannot say are refused by name", () => {
    const circular: unknown[] = [];
    circular.push(circular);
    for (const fills of [Number.NaN, 1n, new Date(), new Uint8Array(1), () => 1, [undefined], circular]) {
      expect(() => toWrites({ fills } as PropsInput)).toThrow(/The property "fills"/);
    }
    expect(() => toWrites(JSON.parse('{"a": {"__proto__": 1}}'))).toThrow(/cannot be a key/);
  });

  test("have their keys ordered as UTF-8 is", () => {
    expect(["😁", "😀", "\uff21", "ab", "a"].sort(compareKeys)).toEqual(["a", "ab", "\uff21", "😀", "😁"]);
  });
});

test("each reason on the wire has its public name", () => {
  for (const [name, number] of Object.entries(Reason)) {
    expect(readReason(number)).toBe(name.toLowerCase().replaceAll("_", "-"));
  }
});

describe("a chunk", () => {
  const chunk: Chunk = {
    version: 1,
    sessionSteps: [7, 0],
    counterSteps: [1, 1],
    parentDistances: [0, 1],
    outsideParents: [{ session: 0, counter: 0 }],
    positions: ["O", "O"],
    shapeIndexes: [0, 0],
    shapes: [{ columns: [0] }],
    columns: [{ key: "type", values: Buffer.concat([encodeValue("page"), encodeValue("frame")]) }],
  };
  function load(changes: Partial<Chunk>): Document {
    const document = new Document();
    document.addBelow("0:0", new DecodedChunk(Chunk.encode({ ...chunk, ...changes }).finish()).nodes);
    return document;
  }

  test("gives its objects", () => {
    expect(load({}).get("7:2")?.snapshot()).toEqual({
      id: "7:2",
      parent: "7:1",
      position: "O",
      props: { type: "frame" },
    });
  });

  test.each<Partial<Chunk>>([
    { counterSteps: [1, 0] },
    { counterSteps: [1, -2] },
    { parentDistances: [0, 2] },
    { outsideParents: [{ session: 7, counter: 2 }] },
    { positions: ["O", "O "] },
    { shapeIndexes: [0, 1] },
    { columns: [{ key: "type", values: fromHex("010203") }] },
    { columns: [{ key: "__proto__", values: fromHex("8080") }] },
  ])("that contradicts itself is an error: %j", (changes) => {
    expect(() => load(changes)).toThrow(/damaged/);
  });

  test("of a later format is not misread", () => {
    expect(() => load({ version: 2 })).toThrow(/format version 2/);
  });
});
