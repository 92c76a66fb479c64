import type { Schemas } from "@artel/client/api";
import { type Context, createContext, useCallback, useContext, useSyncExternalStore } from "react";
import { useSearchParams } from "wouter";
import { api, type LiveResult, useLive } from "../api";
import { useEditor } from "../editor/context";
import type { Editor } from "../editor/editor";

export type Version = Schemas["Version"];
export type Branch = Schemas["Branch"];
export type Differences = Schemas["Differences"];
export type Difference = Schemas["Difference"];
export type Conflict = Schemas["Conflict"];

export const HISTORY_PANEL = "history";
const SAVE_PATIENCE_MS = 15_000;

export interface Preview {
  /** The file as it is, which stays open and connected behind the version. */
  live: Editor;
  version: Version;
  /** Another version is on its way. */
  leaving: boolean;
  /** A version's id, `present`, or empty for the version before. */
  since: string;
  compareWith(since: string): void;
  /** Undefined while it loads, and a message if it cannot. */
  differences: Differences | string | undefined;
}

export const PreviewContext: Context<Preview | undefined> = createContext<Preview | undefined>(undefined);

export function usePreview(): Preview | undefined {
  return useContext(PreviewContext);
}

export function useLiveEditor(): Editor {
  const shown = useEditor();
  return usePreview()?.live ?? shown;
}

/** Also during a preview, whose own file never can be edited. */
export function useCanEditLive(): boolean {
  const live = useLiveEditor();
  const subscribe = useCallback((changed: () => void) => live.file.on("status", changed), [live]);
  return useSyncExternalStore(subscribe, () => live.canEdit);
}

/** The version that the address names, and a way to name another or none. */
export function useVersionInAddress(): [string | undefined, (version?: string) => void] {
  const [parameters, setParameters] = useSearchParams();
  const show = (version?: string): void => {
    const next = new URLSearchParams(location.search);
    if (version) next.set("version", version);
    else next.delete("version");
    setParameters(next, { replace: true });
  };
  return [parameters.get("version") ?? undefined, show];
}

export interface Lineage {
  main: Schemas["File"];
  /** If the open file is one. */
  branch: Branch | undefined;
}

export function useLineage(id: string): LiveResult<Lineage> {
  return useLive(`history:${id}`, async (signal) => {
    const file = await api.get("/files/{id}", { id, signal });
    if (!file.main) return { main: file, branch: undefined };
    const [main, branch] = await Promise.all([
      api.get("/files/{id}", { id: file.main, signal }),
      api.get("/files/{id}/branches/{branch}", { id: file.main, branch: id, signal }),
    ]);
    return { main, branch };
  });
}

/** Waits until the server has all of this person's edits, and returns the last change that they see. */
export async function savedSeq({ file }: Editor): Promise<number> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    const message = "Your edits have not been saved yet. Try again when the file says Saved.";
    timer = setTimeout(() => reject(new Error(message)), SAVE_PATIENCE_MS);
  });
  await Promise.race([file.saved(), late]).finally(() => clearTimeout(timer));
  return file.seq;
}

/** `crypto.randomUUID` needs a secure context, which a server on a local network may not be. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

const UNNAMED: Record<Version["kind"], string> = {
  named: "Version",
  automatic: "Automatic version",
  "before-restore": "Before a restore",
  "before-merge": "Before a merge",
  "before-update": "Before an update from main",
  imported: "Imported version",
};

export function titleOf({ name, kind }: Version): string {
  return name ?? UNNAMED[kind];
}

export async function showLayer(editor: Editor, page: string, id: string): Promise<void> {
  if (!editor.file.pages.some((each) => each.id === page)) return;
  if (page !== editor.state.page || !editor.state.loaded) await editor.showPage(page);
  if (page !== editor.state.page) return;
  editor.select([id]);
  if (editor.selected.length > 0) editor.zoomToFit(editor.selected, 1);
}
