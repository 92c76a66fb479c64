import type { PropsInput } from "@artel/client";
import { useEffect } from "react";
import { api } from "../api";
import { middleOf, type Point } from "../document/geometry";
import { useEditor } from "../editor/context";
import type { Editor } from "../editor/editor";
import { describeError } from "../editor/words";
import { notify } from "../ui/Notices";

const SVG_TEXT = /^\s*(<\?xml|<!DOCTYPE svg|<svg[\s>])/i;
const DRAWING_NAME = /\.(svgz?|excalidraw)$/i;

/** Places SVG that is pasted or dropped. It sees these events first, and lets all others pass. */
export function PasteSvg(): null {
  const editor = useEditor();
  useEffect(() => {
    const stop = new AbortController();
    const options = { capture: true, signal: stop.signal };
    const take = (event: ClipboardEvent | DragEvent): void => {
      const isTyping =
        event.target instanceof Element && event.target.closest("input, textarea, [role=dialog]");
      const drawings = drawingsIn("clipboardData" in event ? event.clipboardData : event.dataTransfer);
      if (isTyping || drawings.length === 0) return;
      event.preventDefault();
      event.stopPropagation();
      const canvas = document.querySelector(".canvas");
      const spot = "clientX" in event && canvas ? editor.pointAt(canvas, event) : middleOf(editor.view);
      for (const drawing of editor.canEdit ? drawings : []) {
        place(editor, drawing, editor.state.page, spot).catch((error) => notify(describeError(error)));
      }
    };
    window.addEventListener("paste", take, options);
    window.addEventListener("drop", take, options);
    // Without this the browser would open a dropped file in place of the editor.
    const allowDrop = (event: DragEvent): void => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    };
    window.addEventListener("dragover", allowDrop, options);
    window.addEventListener("drop", allowDrop, { signal: stop.signal });
    return () => stop.abort();
  }, [editor]);
  return null;
}

function drawingsIn(data: DataTransfer | null): Blob[] {
  const text = data?.getData("text/plain") ?? "";
  if (SVG_TEXT.test(text)) return [new Blob([text])];
  return [...(data?.files ?? [])].filter(
    ({ name, type }) => type === "image/svg+xml" || DRAWING_NAME.test(name),
  );
}

/** One undo step, with the first layer's middle at `spot`. */
async function place(editor: Editor, body: Blob, page: string, spot: Point): Promise<void> {
  const { objects, warnings } = await api.post("/files/{id}/conversions", { id: editor.file.id, body });
  const [source, ...layers] = objects;
  const first = layers[0]?.props ?? {};
  const shift = {
    x: Math.round(spot.x - Number(first.x ?? 0) - Number(first.width ?? 0) / 2),
    y: Math.round(spot.y - Number(first.y ?? 0) - Number(first.height ?? 0) / 2),
  };
  const tops: string[] = [];
  editor.edit((tx) => {
    const made = new Map<string, string>();
    for (const { id, parent, props } of layers) {
      const isTop = parent === source?.id;
      const moved = isTop && { x: Number(props.x ?? 0) + shift.x, y: Number(props.y ?? 0) + shift.y };
      const created = tx.create({
        parent: made.get(parent) ?? page,
        props: { ...props, ...moved } as PropsInput,
      });
      made.set(id, created);
      if (isTop) tops.push(created);
    }
  });
  if (editor.state.page === page) editor.select(tops);
  if (warnings.length > 0) notify(warnings.join(" "));
}
