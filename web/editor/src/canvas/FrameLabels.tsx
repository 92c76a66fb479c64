import type { ReactNode } from "react";
import { apply, overlaps } from "../document/geometry";
import type { Layer } from "../document/layer";
import { asColor } from "../document/values";
import { toScreen } from "../editor/camera";
import { useEditor, useEditorState, useRevision } from "../editor/context";

/** In screen pixels. The name of a smaller frame would only cover its neighbours. */
const SMALLEST = { width: 28, height: 14 };

/** The names above artboards, by which they can be picked and dragged. */
export function FrameLabels(): ReactNode {
  const editor = useEditor();
  const { model } = editor;
  const page = useEditorState((state) => state.page);
  const camera = useEditorState((state) => state.camera);
  useEditorState((state) => state.viewport);
  const selection = useEditorState((state) => state.selection);
  useRevision();

  const view = toScreen(camera);
  const seen = editor.view;
  const artboards = (parent: string): Layer[] =>
    model
      .frames(parent)
      .filter((layer) => !layer.hidden)
      .filter(
        ({ width, height }) =>
          width * camera.zoom >= SMALLEST.width && height * camera.zoom >= SMALLEST.height,
      )
      .filter((layer) => overlaps(seen, model.bounds([layer])))
      .flatMap((layer) => (layer.type === "section" ? [layer, ...artboards(layer.id)] : layer));
  const dark = Number.parseInt(asColor(model.layer(page)?.props.background, "#ffffff").slice(3, 5), 16) < 128;

  return (
    <div className="overlay" data-dark={dark || undefined}>
      {artboards(page).map((layer) => {
        const { x, y } = apply(view, model.bounds([layer]));
        return (
          <span
            key={layer.id}
            className="frame-label"
            data-label={layer.locked ? undefined : layer.id}
            data-selected={selection.includes(layer.id) || undefined}
            data-type={layer.type}
            style={{
              translate: `${Math.round(x)}px ${Math.round(y)}px`,
              maxWidth: layer.width * camera.zoom,
            }}
          >
            {layer.name}
          </span>
        );
      })}
    </div>
  );
}
