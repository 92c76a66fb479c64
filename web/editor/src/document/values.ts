// A property holds whatever any client wrote, so every read goes through one of these.
import { clamp, type Point } from "./geometry";

export type Fields = Readonly<Record<string, unknown>>;

/** Past this, canvas arithmetic loses whole pixels. */
const LARGEST = 1e7;
const HASH = /^[0-9a-f]{64}$/;
const ID = /^\d+:\d+$/;
const COLOR = /^#[0-9a-f]{6}([0-9a-f]{2})?$/i;

export function asNumber(value: unknown, fallback = 0, low = -LARGEST, high = LARGEST): number {
  return typeof value === "number" && Number.isFinite(value) ? clamp(value, low, high) : fallback;
}

export function asString(value: unknown, fallback = ""): string {
  return typeof value === "string" ? value : fallback;
}

export function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asFields(value: unknown): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function asChoice<T extends string>(value: unknown, choices: readonly T[], fallback: T): T {
  return choices.find((choice) => choice === value) ?? fallback;
}

export function isHash(value: unknown): value is string {
  return typeof value === "string" && HASH.test(value);
}

export function isId(value: unknown): value is string {
  return typeof value === "string" && ID.test(value);
}

export function isColor(value: unknown): value is string {
  return typeof value === "string" && COLOR.test(value);
}

export function asColor(value: unknown, fallback: string): string {
  return isColor(value) ? value : fallback;
}

export function asPair(value: unknown, fallback: Point): Point {
  const [x, y] = asList(value);
  return { x: asNumber(x, fallback.x), y: asNumber(y, fallback.y) };
}

export function alphaOf(color: string): number {
  return color.length === 9 ? Number.parseInt(color.slice(7), 16) / 255 : 1;
}

/** Multiplies a colour's alpha. */
export function fade(color: string, opacity: number): string {
  const alpha = Math.round(alphaOf(color) * opacity * 255);
  return color.slice(0, 7) + (alpha === 255 ? "" : alpha.toString(16).padStart(2, "0"));
}
