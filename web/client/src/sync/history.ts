// The undo and redo stacks. An undo is a step like any other, whose own inverse is the redo.

import type { Operation, SetOperation } from "../document/operation.js";
import { sameValue } from "../document/value.js";

export type Stack = "undo" | "redo";

/** Equal for sets of one object and property under one assumed parent. */
export function setKey({ id, parent, key }: SetOperation): string {
  return `${id} ${parent ?? ""} ${key}`;
}

export class Step {
  /** It is on a stack, so it can still be taken back. */
  live = true;
  /** Of the step's saved batches. It is run last to first. */
  private inverse: Operation[] = [];
  /** The sets since the last structural operation. */
  private readonly latestSets = new Map<string, number>();

  /** A drag's many writes become one, unless a colleague's value came between them. */
  record(operation: Operation): void {
    if (!this.live) return;
    if (operation.kind === "set") {
      const key = setKey(operation);
      const index = this.latestSets.get(key) ?? this.inverse.length;
      const earlier = this.inverse[index];
      if (earlier?.kind === "set" && earlier.expect && sameValue(earlier.expect.value, operation.value)) {
        this.inverse[index] = { ...earlier, expect: operation.expect };
        return;
      }
      this.latestSets.set(key, this.inverse.length);
    } else if (this.latestSets.size > 0) {
      this.latestSets.clear();
    }
    this.inverse.push(operation);
  }

  /** Returns the operations that take the step back, in the order to run them. */
  retire(): Operation[] {
    const operations = this.inverse.reverse();
    this.live = false;
    this.inverse = [];
    return operations;
  }
}

export class History {
  private readonly stacks: Record<Stack, Step[]> = { undo: [], redo: [] };
  private inGesture = false;
  /** The step that the gesture's next edit joins. */
  private open: Step | undefined;

  constructor(private readonly mostSteps: number) {}

  has(stack: Stack): boolean {
    return this.stacks[stack].length > 0;
  }

  /** Edits between `gesture(true)` and `gesture(false)` are one step. */
  gesture(open: boolean): void {
    this.inGesture = open;
    this.open = undefined;
  }

  stepForEdit(): Step {
    for (const step of this.stacks.redo.splice(0)) step.retire();
    const step = this.open ?? this.start("undo");
    this.open = this.inGesture ? step : undefined;
    return step;
  }

  start(stack: Stack): Step {
    const step = new Step();
    if (this.stacks[stack].push(step) > this.mostSteps) this.stacks[stack].shift()?.retire();
    return step;
  }

  pop(stack: Stack): Step | undefined {
    this.open = undefined;
    return this.stacks[stack].pop();
  }
}
