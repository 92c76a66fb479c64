import type { ArtelFile, Transaction, Value } from "../../src/index.js";
import { objectsOf } from "./mirror.js";

/** Seeded, so that a failure can be repeated. */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to, but not including, `bound`. */
  below(bound: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d) >>> 0;
    return Math.floor((mixed / 2 ** 32) * bound);
  }

  pick<T>(options: readonly T[]): T {
    return options[this.below(options.length)] as T;
  }

  value(depth = 3): Value {
    const several = (): Value[] =>
      Array.from({ length: this.pick([0, 1, 3, 17]) }, () => this.value(depth - 1));
    const kind = this.below(depth > 0 ? 6 : 4);
    if (kind === 0) return this.pick([null, true, false]);
    if (kind === 1) return this.pick([1, -1]) * 2 ** this.below(70) + this.below(3) - 1;
    if (kind === 2) return this.below(1e6) / 7;
    if (kind === 3) return this.pick(["a", "é", "😀", "\ufeff", "\0"]).repeat(this.pick([0, 1, 12, 40, 300]));
    return kind === 4 ? several() : Object.fromEntries(several().map((item, index) => [`k${index}`, item]));
  }

  /** One call, which the rules may well refuse. */
  act(
    file: Pick<ArtelFile, "get" | "children">,
    tx: Transaction,
    types = ["frame", "frame", "component"],
  ): void {
    const ids = objectsOf(file).map(({ id }) => id);
    const [id, parent, index] = [this.pick(ids), this.pick(ids), this.pick([undefined, 0, 1, 2])];
    const spot = { x: this.below(100), y: this.below(100) };
    const kind = this.below(ids.length > 40 ? 14 : 12);
    if (kind < 4) tx.create({ parent, index, props: { type: this.pick(types), ...spot } });
    else if (kind < 5) tx.create({ parent: "0:0", index, props: { type: "page" } });
    else if (kind < 7) tx.set(id, this.pick([spot, { data: this.value(1) }, { hidden: true }]));
    else if (kind < 8) tx.unset(id, this.pick(["x", "data", "hidden"]));
    else if (kind < 11) tx.move(id, { parent, index });
    else tx.delete(id);
  }
}
