import { BinaryReader } from "@bufbuild/protobuf/wire";

const HIGH = 2 ** 32;

/**
 * Reads 64-bit numbers without making a bigint of each, which would be a third of decoding an entry.
 * The generated code takes anything that prints as a number, and refuses what is not a safe integer.
 */
export class Reader extends BinaryReader {
  constructor(private readonly source: Uint8Array) {
    super(source);
  }

  override fixed64(): bigint {
    return asLong(this.fixed32() + this.fixed32() * HIGH);
  }

  override uint64(): bigint {
    let value = 0;
    for (let weight = 1; weight < HIGH * HIGH; weight *= 128) {
      const byte = this.source[this.pos++];
      if (byte === undefined) break;
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return asLong(value);
    }
    throw new RangeError("a number is too long, or cut short");
  }

  override sint64(): bigint {
    const zigzag = Number(this.uint64());
    return asLong(zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2);
  }
}

function asLong(value: number): bigint {
  return value as unknown as bigint;
}
