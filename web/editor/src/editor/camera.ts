import { type Box, clamp, type Matrix, type Point, type Size } from "../document/geometry";

/** A page point p is on the screen at `p * zoom + (x, y)`. */
export interface Camera extends Point {
  zoom: number;
}

const [SMALLEST, LARGEST] = [0.01, 256];
const FIT_MARGIN = 72;

export function toScreen({ x, y, zoom }: Camera): Matrix {
  return { a: zoom, b: 0, c: 0, d: zoom, e: x, f: y };
}

export function toPage({ x, y, zoom }: Camera, screen: Point): Point {
  return { x: (screen.x - x) / zoom, y: (screen.y - y) / zoom };
}

/** Keeps what lies under the screen point `about` in its place. */
export function zoomed(camera: Camera, wanted: number, about: Point): Camera {
  const zoom = clamp(wanted, SMALLEST, LARGEST);
  const fixed = toPage(camera, about);
  return { zoom, x: about.x - fixed.x * zoom, y: about.y - fixed.y * zoom };
}

export function fitted(box: Box, viewport: Size, closest: number): Camera {
  const fit = Math.min(
    (viewport.width - 2 * FIT_MARGIN) / Math.max(box.width, 1),
    (viewport.height - 2 * FIT_MARGIN) / Math.max(box.height, 1),
  );
  const zoom = clamp(fit, SMALLEST, closest);
  return {
    zoom,
    x: Math.round(viewport.width / 2 - (box.x + box.width / 2) * zoom),
    y: Math.round(viewport.height / 2 - (box.y + box.height / 2) * zoom),
  };
}
