// Upright boxes, for culling and damage. These run for every layer in view, so they allocate little.
import type { Box, Matrix } from "../document/geometry";

export function transformed({ x, y, width, height }: Box, { a, b, c, d, e, f }: Matrix): Box {
  return {
    x: a * x + c * y + e + Math.min(0, a * width) + Math.min(0, c * height),
    y: b * x + d * y + f + Math.min(0, b * width) + Math.min(0, d * height),
    width: Math.abs(a * width) + Math.abs(c * height),
    height: Math.abs(b * width) + Math.abs(d * height),
  };
}

export function grown(box: Box, by: number): Box {
  if (by === 0) return box;
  return { x: box.x - by, y: box.y - by, width: box.width + 2 * by, height: box.height + 2 * by };
}

export function union(a: Box, b: Box): Box {
  const x = Math.min(a.x, b.x);
  const y = Math.min(a.y, b.y);
  const width = Math.max(a.x + a.width, b.x + b.width) - x;
  return { x, y, width, height: Math.max(a.y + a.height, b.y + b.height) - y };
}

export function intersection(a: Box, b: Box): Box | undefined {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** The whole pixels that `box` touches within `limit`, if there are any. */
export function pixelsIn(box: Box, limit: Box): Box | undefined {
  const x = Math.max(Math.floor(box.x), limit.x);
  const y = Math.max(Math.floor(box.y), limit.y);
  const width = Math.min(Math.ceil(box.x + box.width), limit.x + limit.width) - x;
  const height = Math.min(Math.ceil(box.y + box.height), limit.y + limit.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}
