import type { ReactNode } from "react";
import { apply, distance, mix, type Point, round } from "../document/geometry";
import { toScreen } from "../editor/camera";
import { useEditor, useEditorState } from "../editor/context";
import { Badge } from "./Selection";

/** What a drag has snapped to, and the pencil's trail. */
export function Guides(): ReactNode {
  const editor = useEditor();
  const guides = useEditorState((state) => state.guides);
  const sketch = useEditorState((state) => state.sketch);
  if (guides.length === 0 && !sketch) return null;
  const { camera } = editor.state;
  const view = toScreen(camera);
  const line = (points: readonly Point[]): string =>
    `M${points
      .map((point) => apply(view, point))
      .map(({ x, y }) => `${round(x)} ${round(y)}`)
      .join("L")}`;
  return (
    <svg className="overlay selection" aria-hidden>
      {sketch && <path className="sketch" d={line(sketch)} strokeWidth={2 * camera.zoom} />}
      {guides.length > 0 && (
        <path className="guides" d={guides.map(({ from, to }) => line([from, to])).join("")} />
      )}
      {guides
        .filter(({ gap }) => gap)
        .map(({ from, to }) => {
          const { x, y } = apply(view, mix(from, to, 0.5));
          return <Badge key={`${x} ${y}`} kind="gap" x={x} y={y + 4} text={`${round(distance(from, to))}`} />;
        })}
    </svg>
  );
}
