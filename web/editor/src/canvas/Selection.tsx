import type { ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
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
  overlaps,
  type Point,
  round,
} from "../document/geometry";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import { isLine } from "../document/shapes";
import { toScreen } from "../editor/camera";
import { useCanEdit, useEditor, useEditorState } from "../editor/context";
import { colorOf, usePresence, whereabouts } from "../editor/presence";
import { Floating, viewFrom } from "./Floating";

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
  const { file } = useEditor();
  const page = useEditorState((state) => state.page);
  const hovered = useEditorState(({ hovered, selection }) =>
    hovered && !selection.includes(hovered) ? hovered : undefined,
  );
  // Cursors move all the time, and selections seldom.
  usePresence((all) =>
    all.map((peer) => `${whereabouts(peer).page} ${whereabouts(peer).selection}`).join("|"),
  );
  return (
    <>
      {file.presence.others.map((peer) => {
        const theirs = whereabouts(peer);
        if (theirs.page !== page || theirs.selection.length === 0) return null;
        return <Outlines key={peer.id} ids={theirs.selection} kind="theirs" color={colorOf(peer.user)} />;
      })}
      {hovered && <Outlines ids={[hovered]} kind="hovered" />}
      <Mine />
      <Marquee />
    </>
  );
}

function Outlines({ ids, kind, color }: { ids: readonly string[]; kind: string; color?: string }): ReactNode {
  const editor = useEditor();
  const { model } = editor;
  const layers = (): Layer[] => model.layers(ids).filter(({ id }) => model.pageOf(id) === editor.state.page);
  const origin = (): Point => originOf(model, model.layers(ids.slice(0, 1)));
  const d = useEditorState(({ camera }) => {
    const shown = layers();
    const isSeen = shown.length > 0 && overlaps(editor.view, model.bounds(shown));
    return isSeen && trace(model, shown, viewFrom(origin(), camera));
  });
  return (
    d && (
      <Floating origin={origin}>
        <path className={kind} d={d} stroke={color} />
      </Floating>
    )
  );
}

function Mine(): ReactNode {
  const editor = useEditor();
  const { model } = editor;
  const canEdit = useCanEdit();
  const angle = useEditorState((state) => state.angle);
  const zoom = useEditorState((state) => state.camera.zoom);
  const typing = useEditorState((state) => state.typing !== undefined);
  const resizable = useEditorState(
    ({ marquee }) => !marquee && editor.movable.length === editor.selected.length,
  );
  const line = useEditorState(() => editor.selected.length === 1 && editor.selected.every(isLine));
  const origin = (): Point => originOf(model, editor.selected);
  // From afar, a size can change by too little to alter the path.
  const [d, size] = useEditorState(
    useShallow(({ points, camera }): [string, string] => {
      const { selected } = editor;
      if (points || selected.length === 0) return ["", ""];
      const [view, joint] = [viewFrom(origin(), camera), model.jointOutline(selected)];
      const { width, height } = joint.box;
      return [trace(model, selected, view) + pathOf(joint, view), `${round(width)} × ${round(height)}`];
    }),
  );
  if (!d) return null;
  const joint = model.jointOutline(editor.selected);
  const view = viewFrom(origin(), { x: 0, y: 0, zoom });
  return (
    <Floating origin={origin}>
      <path className="mine" d={d} />
      {!typing && <SizeLabel outline={joint} view={view} text={angle === undefined ? size : `${angle}°`} />}
      {canEdit && !typing && resizable && <Handles outline={joint} view={view} line={line} />}
    </Floating>
  );
}

function Marquee(): ReactNode {
  const d = useEditorState(
    ({ marquee, camera }) => marquee && pathOf({ box: marquee, matrix: IDENTITY }, toScreen(camera)),
  );
  return (
    d && (
      <svg className="overlay selection" aria-hidden>
        <path className="marquee" d={d} />
      </svg>
    )
  );
}

function originOf(model: Model, [first]: readonly Layer[]): Point {
  const { e, f } = first ? model.toPage(first.id) : IDENTITY;
  return { x: e, y: f };
}

function trace(model: Model, layers: readonly Layer[], view: Matrix): string {
  return layers
    .slice(0, MOST_OUTLINES)
    .map((layer) => pathOf(model.outline(layer), view))
    .join("");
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
  text,
}: {
  outline: Outline;
  view: Matrix;
  text: string;
}): ReactNode {
  const { x, y, width, height } = around(corners({ box, matrix: multiply(view, matrix) }));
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
