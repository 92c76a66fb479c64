// Draws what is dragged to the edges, middles and gaps of its neighbours, and says so with guides.
import { type Axis, SIDE } from "../actions/align";
import {
  apply,
  around,
  type Box,
  corners,
  distance,
  invert,
  overlaps,
  type Point,
} from "../document/geometry";
import type { Editor } from "../editor/editor";
import { whole } from "./constrain";
import type { Pointer } from "./tool";

export interface Guide {
  from: Point;
  to: Point;
  /** It marks one of several equal gaps, and shows its length. */
  gap: boolean;
}

/** In screen pixels: how near a line attracts, and the size below which a layer does not. */
const [REACH, SMALLEST] = [5, 6];
const MOST_TARGETS = 200;
const EXACT = 0.02;
const AXES = ["x", "y"] as const;
const ACROSS = { x: "y", y: "x" } as const;

/** One for each gesture. It looks for the neighbours in a parent once, so a step costs the same on any page. */
export class Snapper {
  readonly #editor: Editor;
  readonly #except: ReadonlySet<string>;
  readonly #targets = new Map<string, Box[]>();

  constructor(editor: Editor, except: Iterable<string> = []) {
    this.#editor = editor;
    this.#except = new Set(except);
  }

  /** How far to move `box`, which lies in `parent`, to bring it in line. Ctrl turns snapping off. */
  offset(parent: string, box: Box, pointer: Pointer, axes: readonly Axis[] = AXES): Point {
    const targets = pointer.mod ? [] : this.#targetsIn(parent, pointer);
    const reach = REACH / this.#editor.state.camera.zoom;
    const offset = { x: 0, y: 0 };
    for (const axis of axes) {
      const own = linesOf(box, axis);
      const offers = [
        ...targets
          .flatMap((target) => linesOf(target, axis))
          .flatMap((line) => own.map((each) => line - each)),
        ...spacings(box, targets, axis).map(({ start }) => start - box[axis]),
      ];
      const best = offers.reduce((a, b) => (Math.abs(b) < Math.abs(a) ? b : a), Infinity);
      if (Math.abs(best) < reach) offset[axis] = best;
    }
    const snapped = { ...box, x: box.x + offset.x, y: box.y + offset.y };
    const guides = axes.flatMap((axis) => [
      ...lineGuides(snapped, targets, axis),
      ...gapGuides(snapped, targets, axis),
    ]);
    if (guides.length + this.#editor.state.guides.length > 0) this.#editor.update({ guides });
    return offset;
  }

  /** The nearest whole pixel, unless a line is near. */
  point(parent: string, point: Point, pointer: Pointer, axes?: readonly Axis[]): Point {
    const { x, y } = whole(point);
    const offset = this.offset(parent, { x, y, width: 0, height: 0 }, pointer, axes);
    return { x: x + offset.x, y: y + offset.y };
  }

  #targetsIn(parent: string, near: Point): Box[] {
    const targets = this.#targets.get(parent) ?? this.#gather(parent, near);
    this.#targets.set(parent, targets);
    return targets;
  }

  /** The nearest siblings in view, those of the groups around, and the frame that holds them all. */
  #gather(id: string, near: Point): Box[] {
    const { model, state, view } = this.#editor;
    const { camera } = state;
    const chain = [...model.layers([id]), ...model.ancestors(id)];
    const holders = chain.slice(0, chain.findIndex(({ type }) => type !== "group") + 1);
    const candidates = holders.flatMap((holder) => {
      const matrix = invert(model.toPage(holder.id));
      const [seen, spot] = [around(corners({ box: view, matrix })), apply(matrix, near)];
      return model.children(holder.id).flatMap((layer) => {
        const rough = model.drawnExtent(layer.id) ?? layer;
        const skipped = layer.hidden || this.#except.has(layer.id) || holders.includes(layer);
        if (skipped || !overlaps(seen, rough) || Math.max(rough.width, rough.height) * camera.zoom < SMALLEST)
          return [];
        return {
          layer,
          away: distance(spot, { x: rough.x + rough.width / 2, y: rough.y + rough.height / 2 }),
        };
      });
    });
    const nearest = candidates.sort((a, b) => a.away - b.away).slice(0, MOST_TARGETS);
    const frame = holders.slice(-1).filter(({ type }) => type !== "page");
    return [...frame, ...nearest.map(({ layer }) => layer)].map((layer) => model.bounds([layer]));
  }
}

function endOf(box: Box, axis: Axis): number {
  return box[axis] + box[SIDE[axis]];
}

function linesOf(box: Box, axis: Axis): number[] {
  return box[SIDE[axis]] === 0 ? [box[axis]] : [0, 0.5, 1].map((part) => box[axis] + box[SIDE[axis]] * part);
}

function spot(axis: Axis, along: number, across: number): Point {
  return axis === "x" ? { x: along, y: across } : { x: across, y: along };
}

function lineGuides(box: Box, targets: readonly Box[], axis: Axis): Guide[] {
  const across = ACROSS[axis];
  return linesOf(box, axis).flatMap((line) => {
    const met = targets.filter((target) =>
      linesOf(target, axis).some((each) => Math.abs(each - line) < EXACT),
    );
    if (met.length === 0) return [];
    const ends = [box, ...met].flatMap((each) => [each[across], endOf(each, across)]);
    return { from: spot(axis, line, Math.min(...ends)), to: spot(axis, line, Math.max(...ends)), gap: false };
  });
}

/** The places at which `box` would make two gaps of its row equal, with the three boxes in order. */
function spacings(box: Box, targets: readonly Box[], axis: Axis): { start: number; row: Box[] }[] {
  const [across, size] = [ACROSS[axis], box[SIDE[axis]]];
  if (size === 0) return [];
  const row = targets.filter(
    (each) => each[across] < endOf(box, across) && endOf(each, across) > box[across],
  );
  const before = (of: Box): Box | undefined =>
    row.filter((each) => endOf(each, axis) < of[axis]).sort((a, b) => endOf(b, axis) - endOf(a, axis))[0];
  const after = (of: Box): Box | undefined =>
    row.filter((each) => each[axis] > endOf(of, axis)).sort((a, b) => a[axis] - b[axis])[0];
  const [left, right] = [before(box), after(box)];
  const [farLeft, farRight] = [left && before(left), right && after(right)];
  return [
    left && right && { start: (endOf(left, axis) + right[axis] - size) / 2, row: [left, box, right] },
    left &&
      farLeft && { start: endOf(left, axis) + left[axis] - endOf(farLeft, axis), row: [farLeft, left, box] },
    right &&
      farRight && {
        start: right[axis] - farRight[axis] + endOf(right, axis) - size,
        row: [box, right, farRight],
      },
  ].filter((each) => each !== undefined);
}

function gapGuides(box: Box, targets: readonly Box[], axis: Axis): Guide[] {
  const across = ACROSS[axis];
  const { row = [] } =
    spacings(box, targets, axis).find(({ start }) => Math.abs(start - box[axis]) < EXACT) ?? {};
  return row.flatMap((first, at) => {
    const second = row[at + 1];
    if (!second) return [];
    const middle =
      (Math.max(first[across], second[across]) + Math.min(endOf(first, across), endOf(second, across))) / 2;
    return { from: spot(axis, endOf(first, axis), middle), to: spot(axis, second[axis], middle), gap: true };
  });
}
