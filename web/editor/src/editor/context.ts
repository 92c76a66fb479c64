import type { ArtelFile } from "@artel/client";
import { type Context, createContext, useCallback, useContext, useRef, useSyncExternalStore } from "react";
import { useStore } from "zustand";
import type { Layer } from "../document/layer";
import type { Editor, EditorState } from "./editor";

export const EditorContext: Context<Editor | undefined> = createContext<Editor | undefined>(undefined);

export function useEditor(): Editor {
  const editor = useContext(EditorContext);
  if (!editor) throw new Error("This component belongs inside an open file");
  return editor;
}

export function useEditorState<T>(pick: (state: EditorState) => T): T {
  return useStore(useEditor().store, pick);
}

/** Keeps its value during a drag on the canvas, whose frames have no time for the panels. */
export function useAtRest<T>(pick: (state: EditorState) => T): T {
  const rested = useRef<{ value: T }>(undefined);
  return useEditorState((state) => {
    if (!state.dragging || !rested.current) rested.current = { value: pick(state) };
    return rested.current.value;
  });
}

/** Renders again when this one layer changes. */
export function useLayer(id: string | undefined): Layer | undefined {
  const { model } = useEditor();
  return useEditorState(() => (id === undefined ? undefined : model.layer(id)));
}

/** Renders again with every change to the document. */
export function useRevision(): number {
  return useEditorState((state) => state.revision);
}

/** Reads the file's status, role, problems and the like. */
export function useFileState<T>(pick: (file: ArtelFile) => T): T {
  const { file } = useEditor();
  const subscribe = useCallback((changed: () => void) => file.on("status", changed), [file]);
  return useSyncExternalStore(subscribe, () => pick(file));
}

export function useCanEdit(): boolean {
  const editor = useEditor();
  return useFileState(() => editor.canEdit);
}
