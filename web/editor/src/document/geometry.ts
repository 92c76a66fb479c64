export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Point, Size {}

/** An affine transform, with the field names of CSS and canvas. */
export interface Matrix {
  a: number;
  b: number;
  c: number;
  d: number;
  e: number;
  f: number;
}

/** The properties that place a layer in its parent. */
export interface Placement extends Point {
  rotation: number;
  skew: number;
  mirrored: boolean;
}

/** A box in coordinates of its own, and the way from those to the page. */
export interface Outline {
  box: Box;
  matrix: Matrix;
}

export const IDENTITY: Matrix = { a: 1, b: 0, c: 0, d: 1, e: 0, f: 0 };
export const DEGREE: number = Math.PI / 180;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** To hundredths, and never minus zero. */
export function round(value: number): number {
  return Math.round(value * 100) / 100 + 0;
}

export function distance(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

/** The point at the share `t` of the way. */
export function mix(from: Point, to: Point, t: number): Point {
  return { x: from.x + (to.x - from.x) * t, y: from.y + (to.y - from.y) * t };
}

export function middleOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

/** Applies `inner` first. */
export function multiply(outer: Matrix, inner: Matrix): Matrix {
  return {
    a: outer.a * inner.a + outer.c * inner.b,
    b: outer.b * inner.a + outer.d * inner.b,
    c: outer.a * inner.c + outer.c * inner.d,
    d: outer.b * inner.c + outer.d * inner.d,
    e: outer.a * inner.e + outer.c * inner.f + outer.e,
    f: outer.b * inner.e + outer.d * inner.f + outer.f,
  };
}

export function invert({ a, b, c, d, e, f }: Matrix): Matrix {
  const det = a * d - b * c || Number.EPSILON;
  return {
    a: d / det,
    b: -b / det,
    c: -c / det,
    d: a / det,
    e: (c * f - d * e) / det,
    f: (b * e - a * f) / det,
  };
}

export function apply(m: Matrix, { x, y }: Point): Point {
  return { x: m.a * x + m.c * y + m.e, y: m.b * x + m.d * y + m.f };
}

export function translation({ x, y }: Point): Matrix {
  return { ...IDENTITY, e: x, f: y };
}

export function scaling(x: number, y: number, about: Point = { x: 0, y: 0 }): Matrix {
  return { a: x, b: 0, c: 0, d: y, e: about.x * (1 - x), f: about.y * (1 - y) };
}

export function turning(degrees: number, about: Point): Matrix {
  const turn = compose({ ...about, rotation: degrees, skew: 0, mirrored: false });
  return multiply(turn, translation({ x: -about.x, y: -about.y }));
}

export function compose({ x, y, rotation, skew, mirrored }: Placement): Matrix {
  const cos = Math.cos(rotation * DEGREE);
  const sin = Math.sin(rotation * DEGREE);
  const shear = Math.tan(skew * DEGREE);
  const flip = mirrored ? -1 : 1;
  return { a: cos, b: sin, c: (shear * cos - sin) * flip, d: (shear * sin + cos) * flip, e: x, f: y };
}

/** The inverse of `compose`, for a matrix that does not scale. */
export function decompose(m: Matrix): Placement {
  const angle = Math.atan2(m.b, m.a);
  const mirrored = m.a * m.d - m.b * m.c < 0;
  const shear = (m.c * Math.cos(angle) + m.d * Math.sin(angle)) * (mirrored ? -1 : 1);
  return { x: m.e, y: m.f, rotation: angle / DEGREE, skew: Math.atan(shear) / DEGREE, mirrored };
}

/** Clockwise from the top left. */
export function corners({ box: { x, y, width, height }, matrix }: Outline): Point[] {
  return [
    { x, y },
    { x: x + width, y },
    { x: x + width, y: y + height },
    { x, y: y + height },
  ].map((corner) => apply(matrix, corner));
}

export function around(points: readonly Point[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of points) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
  }
  if (points.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export function contains(box: Box, { x, y }: Point, margin = 0): boolean {
  return (
    x >= box.x - margin &&
    y >= box.y - margin &&
    x <= box.x + box.width + margin &&
    y <= box.y + box.height + margin
  );
}

export function encloses(outer: Box, inner: Box): boolean {
  return contains(outer, inner) && contains(outer, { x: inner.x + inner.width, y: inner.y + inner.height });
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
}
