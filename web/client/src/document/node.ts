import type { ArtelObject, ObjectId, Value } from "../types.js";
import { ROOT } from "./id.js";
import { compareKeys, own, type Write } from "./value.js";

export type Point = readonly [x: number, y: number];

/** Properties that are still encoded. Most objects of a large file are never looked at. */
export interface PropSource {
  decode(index: number): Record<string, Value>;
}

/** One state of one object. */
export class Node {
  /** Something else refers to this state, so a change must be made to a copy. */
  shared = false;
  private decoded: Record<string, Value> | undefined;
  private handedOut: ArtelObject | undefined;

  constructor(
    readonly id: ObjectId,
    public parent: ObjectId,
    public position: string,
    private readonly source?: PropSource,
    private readonly sourceIndex = 0,
  ) {}

  get props(): Record<string, Value> {
    this.decoded ??= this.source?.decode(this.sourceIndex) ?? {};
    return this.decoded;
  }

  get(key: string): Value | undefined {
    return own(this.props, key);
  }

  get isVisiblePage(): boolean {
    return this.parent === ROOT && this.props.hidden !== true;
  }

  /** `x` and `y`. A page is the origin, whatever it says. */
  get offset(): Point {
    if (this.parent === ROOT) return [0, 0];
    const { x, y } = this.props;
    return [typeof x === "number" ? x : 0, typeof y === "number" ? y : 0];
  }

  /** In the order of the keys, so that it does not depend on the object's history. */
  writes(): Write[] {
    return Object.entries(this.props).sort(([a], [b]) => compareKeys(a, b));
  }

  write(writes: readonly Write[]): void {
    for (const [key, value] of writes) {
      if (value === undefined) delete this.props[key];
      else this.props[key] = value;
    }
  }

  copy(): Node {
    const copy = new Node(this.id, this.parent, this.position);
    copy.decoded = { ...this.props };
    return copy;
  }

  snapshot(): ArtelObject {
    const { id, parent, position } = this;
    this.shared = true;
    this.handedOut ??= Object.freeze({ id, parent, position, props: Object.freeze(this.props) });
    return this.handedOut;
  }
}
