import type { ReactNode } from "react";
import { anchorsOf, editedSubpaths } from "../actions/points";
import { apply, type Point, round } from "../document/geometry";
import { movedAnchor, pathText, transformed } from "../document/path";
import { toScreen } from "../editor/camera";
import { useEditor, useEditorState } from "../editor/context";
import { PEN_TOOL } from "../editor/editor";
import { penTip } from "../tools/pen";

/** The path whose points are being edited, and the segment that the pen would add. */
export function Points(): ReactNode {
  return useEditorState((state) => state.points !== undefined) && <EditedPath />;
}

function EditedPath(): ReactNode {
  const editor = useEditor();
  const { points, camera, aim, tool } = useEditorState((state) => state);
  const view = toScreen(camera);
  const onPage = editedSubpaths(editor);
  const subpaths = transformed(onPage, view);
  const anchors = anchorsOf(subpaths);
  const found = tool === PEN_TOOL ? penTip(editor, onPage) : undefined;
  const tip = found && movedAnchor(found, view);
  const picked = [...(points?.picked ?? []).flatMap((at) => anchors[at] ?? []), ...(tip ? [tip] : [])];
  const arms = picked.flatMap((anchor) =>
    [anchor.before, anchor.after].flatMap((end) => (end ? { anchor, end } : [])),
  );
  const next = tip && aim && pathText([{ anchors: [tip, apply(view, aim)], closed: false, stroked: true }]);
  return (
    <svg className="overlay points" aria-hidden>
      <path d={pathText(subpaths) + (next ?? "")} />
      <path className="arms" d={arms.map(({ anchor, end }) => `M${spot(anchor)}L${spot(end)}`).join("")} />
      <path
        className="dots"
        d={dots(
          arms.map(({ end }) => end),
          2.5,
        )}
      />
      <path className="dots" d={dots(anchors, 3.5)} />
      <path className="dots picked" d={dots(picked, 4)} />
    </svg>
  );
}

function spot({ x, y }: Point): string {
  return `${round(x)} ${round(y)}`;
}

/** One path for all, since a vector can have thousands. */
function dots(points: readonly Point[], radius: number): string {
  const half = (way: number): string => `a${radius} ${radius} 0 0 0 ${way * 2 * radius} 0`;
  return points.map((point) => `M${spot(point)}m${-radius} 0${half(1)}${half(-1)}`).join("");
}
