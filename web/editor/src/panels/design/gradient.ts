// A gradient as the panel shows it: sorted stops, and a centre, angle and length in place of three points.
import { DEGREE, type Point } from "../../document/geometry";
import { asColor, asFields, asList, asNumber, asPair, type Fields } from "../../document/values";

export interface Stop {
  offset: number;
  color: string;
}

/** In fractions of the layer's size. The angle runs clockwise from pointing right. */
export interface Axis extends Point {
  angle: number;
  length: number;
}

export const MOST_STOPS = 32;

/** In the stored order, which a drag of one stop past another must not change under the pointer. */
export function stopsOf(paint: Fields): Stop[] {
  return asList(paint.stops)
    .slice(0, MOST_STOPS)
    .map(asFields)
    .map(({ offset, color }) => ({ offset: asNumber(offset, 0, 0, 1), color: asColor(color, "#00000000") }));
}

export function sorted(stops: readonly Stop[]): Stop[] {
  return stops.toSorted((a, b) => a.offset - b.offset);
}

export function cssGradient(stops: readonly Stop[]): string {
  const listed = sorted(stops).map(({ color, offset }) => `${color} ${offset * 100}%`);
  return listed.length > 1 ? `linear-gradient(90deg, ${listed.join()})` : "none";
}

/** The colour that the gradient has at this offset. */
export function colorAt(stops: readonly Stop[], offset: number): string {
  const before = sorted(stops).findLast((stop) => stop.offset <= offset);
  const after = sorted(stops).find((stop) => stop.offset > offset);
  if (!before || !after) return (before ?? after)?.color ?? "#000000";
  const share = (offset - before.offset) / (after.offset - before.offset);
  const channel = ({ color }: Stop, at: number): number =>
    Number.parseInt(color.slice(at, at + 2) || "ff", 16);
  const mixed = [1, 3, 5, 7].map((at) =>
    Math.round(channel(before, at) * (1 - share) + channel(after, at) * share),
  );
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`.replace(/ff$/, "");
}

function pointsOf(paint: Fields): Record<"from" | "to" | "across", Point> {
  const from = asPair(paint.from, { x: 0.5, y: paint.type === "linear" ? 0 : 0.5 });
  const to = asPair(paint.to, { x: 0.5, y: 1 });
  return {
    from,
    to,
    across: asPair(paint.across, { x: from.x - (to.y - from.y), y: from.y + (to.x - from.x) }),
  };
}

export function axisOf(paint: Fields): Axis {
  const { from, to } = pointsOf(paint);
  const [x, y] = [to.x - from.x, to.y - from.y];
  const along = paint.type === "linear" ? 0.5 : 0;
  const angle = (Math.atan2(y, x) / DEGREE + 360) % 360;
  return { x: from.x + x * along, y: from.y + y * along, angle, length: Math.hypot(x, y) };
}

/** The points for this axis. The second axis keeps its angle and its ratio to the first. */
export function withAxis(paint: Fields, { x, y, angle, length }: Axis): Fields {
  const old = pointsOf(paint);
  const before = axisOf(paint);
  const side = { x: old.across.x - old.from.x, y: old.across.y - old.from.y };
  const ratio = before.length > 0 ? Math.hypot(side.x, side.y) / before.length : 1;
  const sideAngle = Math.atan2(side.y, side.x) / DEGREE + angle - before.angle;
  const step = (start: Point, degrees: number, by: number): Point => ({
    x: start.x + Math.cos(degrees * DEGREE) * by,
    y: start.y + Math.sin(degrees * DEGREE) * by,
  });
  const pair = (point: Point): number[] =>
    [point.x, point.y].map((value) => Math.round(value * 1e5) / 1e5 + 0);
  const from = step({ x, y }, angle, paint.type === "linear" ? -length / 2 : 0);
  return {
    from: pair(from),
    to: pair(step(from, angle, length)),
    across: pair(step(from, sideAngle, length * ratio)),
  };
}

/** The fields that make a paint this kind of gradient, across the whole layer. */
export function gradientFields(type: string, stops: readonly Stop[]): Fields {
  return {
    type,
    stops,
    ...withAxis({ type }, { x: 0.5, y: 0.5, angle: 90, length: type === "linear" ? 1 : 0.5 }),
  };
}
