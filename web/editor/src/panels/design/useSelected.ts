import { useEffect, useReducer } from "react";
import { shallow } from "zustand/shallow";
import type { Layer } from "../../document/layer";
import { useEditor } from "../../editor/context";

/** Drags, also those of colleagues, change the file at every frame. */
const INTERVAL_MS = 100;
/** What the panel shows for these also depends on other layers. */
const COMPOSITE = new Set(["group", "instance", "component", "componentSet"]);

/**
 * The selected layers. It renders again at once for an edit of one's own, and ten times a second at most for
 * those of others. In a drag of one's own it waits for the end, unless it `followsDrags`.
 */
export function useSelected(followsDrags = false): readonly Layer[] {
  const editor = useEditor();
  const [, render] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const { file, model, store } = editor;
    let shown = editor.selected;
    let timer: number | undefined;
    const isComposite = ({ type, parent }: Layer): boolean =>
      COMPOSITE.has(type) || model.layer(parent)?.type === "group";
    const show = (): void => {
      clearTimeout(timer);
      timer = undefined;
      shown = editor.selected;
      render();
    };
    const check = (): void => {
      timer = undefined;
      if (editor.state.dragging && !followsDrags) return;
      if (!shallow(shown, editor.selected) || shown.some(isComposite)) show();
    };
    const stops = [
      file.on("change", ({ local }) => {
        if (local && !editor.state.dragging) queueMicrotask(show);
        else timer ??= window.setTimeout(check, INTERVAL_MS);
      }),
      store.subscribe((now, before) => before.dragging && !now.dragging && show()),
    ];
    return () => {
      clearTimeout(timer);
      for (const stop of stops) stop();
    };
  }, [editor, followsDrags]);
  return editor.selected;
}
