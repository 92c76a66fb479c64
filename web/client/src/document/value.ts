import { invalid } from "../error.js";
import type { Props, PropsInput, Value } from "../types.js";

/** JavaScript cannot hold this as an ordinary key, so no document may. */
export const FORBIDDEN_KEY = "__proto__";

/** Arrays and objects within one another. A server's own limit is at most this. */
export const MOST_NESTING = 96;

/** A property and its new value; `undefined` removes it. */
export type Write = readonly [key: string, value: Value | undefined];

/** Leaves out what every object inherits, such as `constructor`. */
export function own(props: Props, key: string): Value | undefined {
  return Object.hasOwn(props, key) ? props[key] : undefined;
}

/** Sums of coordinates can overflow, and values must stay finite. */
export function finite(number: number): number {
  return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, number)) + 0;
}

export function sameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    return a.every((item, index) => sameValue(item, b[index]));
  }
  const keys = Object.keys(a);
  const same = (key: string): boolean => sameValue((a as Props)[key], own(b as Props, key));
  return keys.every(same) && keys.length === Object.keys(b).length;
}

/** The order of the keys' UTF-8 bytes, which differs from that of their UTF-16 units. */
export function compareKeys(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

/** Frozen copies of what an application hands in, equal to what every other client will decode. */
export function toWrites(props: PropsInput): Write[] {
  if (!isPlain(props)) throw invalid(`Properties must be a plain object, not ${describe(props)}`);
  return Object.entries(props).map(([key, value]) => [
    toKey(key),
    value === undefined ? undefined : toValue(value, key, MOST_NESTING),
  ]);
}

export function toKey(key: string): string {
  if (typeof key !== "string") throw invalid(`A key must be a string, not ${describe(key)}`);
  if (key === FORBIDDEN_KEY) throw invalid(`"${FORBIDDEN_KEY}" cannot be a key`);
  return wellFormed(key);
}

function toValue(input: unknown, property: string, nestingLeft: number): Value {
  if (input === null || typeof input === "boolean") return input;
  if (typeof input === "string") return wellFormed(input);
  // Adding zero turns -0 into 0, as encoding does.
  if (typeof input === "number" && Number.isFinite(input)) return input + 0;
  if (!Array.isArray(input) && !isPlain(input)) {
    throw invalid(`The property "${property}" holds ${describe(input)}, which JSON cannot say`);
  }
  if (nestingLeft === 0) {
    throw invalid(`The property "${property}" is circular, or passes the nesting limit of ${MOST_NESTING}`);
  }
  const inner = (item: unknown): Value => toValue(item, property, nestingLeft - 1);
  if (Array.isArray(input)) return Object.freeze(Array.from(input, inner));
  const fields: Record<string, Value> = {};
  for (const [key, field] of Object.entries(input)) {
    if (field !== undefined) fields[toKey(key)] = inner(field);
  }
  return Object.freeze(fields);
}

/** A lone surrogate has no UTF-8 form. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd");
}

/** Also true of an object from another realm, such as a frame. */
function isPlain(input: unknown): input is object {
  if (typeof input !== "object" || input === null) return false;
  const prototype: unknown = Object.getPrototypeOf(input);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function describe(input: unknown): string {
  if (typeof input === "object" && input !== null) return `an instance of ${input.constructor?.name}`;
  return typeof input === "number" || input == null ? String(input) : `a ${typeof input}`;
}
