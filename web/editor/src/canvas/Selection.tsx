import type { ReactNode } from "react";
import {
  apply,
  around,
  corners,
  DEGREE,
  distance,
  IDENTITY,
  type Matrix,
  multiply,
  type Outline,
  type Point,
  round,
} from "../document/geometry";
import type { Layer } from "../document/layer";
import { isLine } from "../document/shapes";
import { toScreen } from "../editor/camera";
import { useCanEdit, useEditor, useEditorState } from "../editor/context";
import { colorOf, usePresence, whereabouts } from "../editor/presence";

/** Beyond this many, the box around them says enough. */
const MOST_OUTLINES = 500;
/** Each handle's place, in fractions of the box. */
const EDGES = { n: [0, 0, 1, 0], e: [1, 0, 1, 1], s: [0, 1, 1, 1], w: [0, 0, 0, 1] } as const;
const CORNERS = { nw: [0, 0], ne: [1, 0], se: [1, 1], sw: [0, 1] } as const;
const ENDS = { w: [0, 0], e: [1, 0] } as const;
const RESIZE_CURSORS = ["ew-resize", "nwse-resize", "ns-resize", "nesw-resize"];
/** On a box smaller than this on the screen, handles on the edges would leave nothing to drag it by. */
const ROOM_FOR_EDGES = 20;
const TURN_RADIUS = 9;

/** Outlines of what is hovered and selected, here and by others, with the handles and the marquee. */
export function Selection(): ReactNode {
  const editor = useEditor();
  const { file, model } = editor;
  const { page, selection, hovered, marquee, camera, typing, points, angle } = useEditorState(
    (state) => state,
  );
  const canEdit = useCanEdit();
  // Cursors move all the time, and selections seldom.
  usePresence((all) =>
    all.map((peer) => `${whereabouts(peer).page} ${whereabouts(peer).selection}`).join("|"),
  );
  const peers = file.presence.others;
  const view = toScreen(camera);
  const selected = points ? [] : editor.selected;
  const joint = model.jointOutline(selected);
  const trace = (layers: readonly Layer[]): string =>
    layers
      .slice(0, MOST_OUTLINES)
      .map((layer) => pathOf(model.outline(layer), view))
      .join("");
  const resizable = canEdit && !typing && !marquee && editor.movable.length === selected.length;

  return (
    <svg className="overlay selection" aria-hidden>
      {peers.map((peer) => {
        const theirs = whereabouts(peer);
        if (theirs.page !== page || theirs.selection.length === 0) return null;
        const layers = model.layers(theirs.selection).filter(({ id }) => model.pageOf(id) === page);
        return <path key={peer.id} className="theirs" d={trace(layers)} stroke={colorOf(peer.user)} />;
      })}
      {hovered && !selection.includes(hovered) && (
        <path className="hovered" d={trace(model.layers([hovered]))} />
      )}
      {selected.length > 0 && <path className="mine" d={trace(selected) + pathOf(joint, view)} />}
      {selected.length > 0 && !typing && <SizeLabel outline={joint} view={view} angle={angle} />}
      {selected.length > 0 && resizable && (
        <Handles outline={joint} view={view} line={selected.length === 1 && selected.every(isLine)} />
      )}
      {marquee && <path className="marquee" d={pathOf({ box: marquee, matrix: IDENTITY }, view)} />}
    </svg>
  );
}

function pathOf({ box, matrix }: Outline, view: Matrix): string {
  const points = corners({ box, matrix: multiply(view, matrix) });
  return `M${points.map(({ x, y }) => `${round(x)} ${round(y)}`).join("L")}Z`;
}

function Handles({
  outline: { box, matrix },
  view,
  line,
}: {
  outline: Outline;
  view: Matrix;
  line: boolean;
}): ReactNode {
  const onScreen = multiply(view, matrix);
  const at = (x: number, y: number): Point =>
    apply(onScreen, { x: box.x + box.width * x, y: box.y + box.height * y });
  const cursor = (x: number, y: number): string | undefined => {
    const way = apply({ ...onScreen, e: 0, f: 0 }, { x: x - 0.5, y: y - 0.5 });
    return RESIZE_CURSORS[(Math.round(Math.atan2(way.y, way.x) / DEGREE / 45) + 8) % 4];
  };
  const roomy = Math.min(distance(at(0, 0), at(1, 0)), distance(at(0, 0), at(0, 1))) > ROOM_FOR_EDGES;
  /** Just outside a corner, whatever the box's size and angle. */
  const beyond = (x: number, y: number): Point => {
    const way = apply({ ...matrix, e: 0, f: 0 }, { x: x * 2 - 1, y: y * 2 - 1 });
    return { x: at(x, y).x + way.x * TURN_RADIUS, y: at(x, y).y + way.y * TURN_RADIUS };
  };
  return (
    <g className="handles">
      {!line &&
        Object.entries(CORNERS).map(([name, [x, y]]) => (
          <circle key={name} data-handle="rotate" cx={beyond(x, y).x} cy={beyond(x, y).y} r={TURN_RADIUS} />
        ))}
      {!line &&
        Object.entries(EDGES).map(([name, [x1, y1, x2, y2]]) => {
          const [from, to] = [at(x1, y1), at(x2, y2)];
          const d = `M${from.x} ${from.y}L${to.x} ${to.y}`;
          const style = { cursor: cursor((x1 + x2) / 2, (y1 + y2) / 2), strokeWidth: roomy ? 8 : 2 };
          return <path key={name} data-handle={name} d={d} style={style} />;
        })}
      {Object.entries<readonly [number, number]>(line ? ENDS : CORNERS).map(([name, [x, y]]) => {
        const point = at(x, y);
        const style = { cursor: line ? "crosshair" : cursor(x, y) };
        return (
          <rect
            key={name}
            data-handle={name}
            x={point.x - 4}
            y={point.y - 4}
            width={8}
            height={8}
            style={style}
          />
        );
      })}
    </g>
  );
}

function SizeLabel({
  outline: { box, matrix },
  view,
  angle,
}: {
  outline: Outline;
  view: Matrix;
  angle: number | undefined;
}): ReactNode {
  const { x, y, width, height } = around(corners({ box, matrix: multiply(view, matrix) }));
  const text = angle === undefined ? `${round(box.width)} × ${round(box.height)}` : `${angle}°`;
  return <Badge kind="size" x={x + width / 2} y={y + height + 8} text={text} />;
}

/** A number on a coloured tag, which hangs from `x`, `y`. */
export function Badge({ kind, x, y, text }: Point & { kind: "size" | "gap"; text: string }): ReactNode {
  const half = text.length * 3.1 + 5;
  return (
    <g className={kind} transform={`translate(${Math.round(x)} ${Math.round(y)})`}>
      <rect x={-half} width={half * 2} height={17} rx={3} />
      <text y={12.5}>{text}</text>
    </g>
  );
}
