// The geometry of the shapes that a few numbers describe. It is stored, so that any reader can draw them.
import type { PropsInput, Transaction } from "@artel/client";
import { round } from "./geometry";
import type { Layer } from "./layer";
import type { Model } from "./model";
import { pathText } from "./path";
import { asNumber } from "./values";

/** A polygon's geometry is made for a square of this side, and stretched to the layer. */
const SIDE = 1000;
/** In stroke widths. */
const ARROWHEAD = 4.5;
export const STAR_INNER_RADIUS = 0.382;

/** It runs along its own x axis, and is held by its two ends. */
export function isLine({ type, props }: Layer): boolean {
  return type === "line" || (type === "vector" && props.arrow === true);
}

/** A polygon, or with `innerRadius` a star, in the ellipse of its box with a corner at the top. */
export function polygonGeometry(points: number, innerRadius?: number): PropsInput {
  const count = innerRadius === undefined ? points : points * 2;
  const anchors = Array.from({ length: count }, (_, at) => {
    const angle = (2 * Math.PI * at) / count;
    const reach = at % 2 === 1 ? (innerRadius ?? 1) : 1;
    return { x: (SIDE / 2) * (1 + reach * Math.sin(angle)), y: (SIDE / 2) * (1 - reach * Math.cos(angle)) };
  });
  const path = pathText([{ anchors, closed: true, stroked: true }]);
  return { points, innerRadius, fillGeometry: [{ path }], geometrySize: [SIDE, SIDE] };
}

function arrowGeometry(width: number, strokeWidth: number): PropsInput {
  const head = round(Math.min(strokeWidth * ARROWHEAD, width / 2));
  const back = round(width - head);
  return { path: `M0 0L${width} 0M${back} ${-head}L${width} 0L${back} ${head}`, geometrySize: [width, 0] };
}

/** Keeps an arrow's head in proportion to its stroke, whoever changes its length or its stroke. */
export function redrawingArrows(tx: Transaction, model: Model): Transaction {
  return {
    ...tx,
    set(id, props) {
      tx.set(id, props);
      const layer = "width" in props || "strokeWidth" in props ? model.layer(id) : undefined;
      if (layer?.type === "vector" && isLine(layer))
        tx.set(id, arrowGeometry(layer.width, asNumber(layer.props.strokeWidth, 1, 0)));
    },
  };
}
