import "./history.css";
import { openFile } from "@artel/client";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { api } from "../api";
import { EditorContext } from "../editor/context";
import { Editor } from "../editor/editor";
import { Workspace } from "../editor/Workspace";
import { describeError } from "../editor/words";
import { notify } from "../ui/Notices";
import {
  type Differences,
  HISTORY_PANEL,
  PreviewContext,
  showLayer,
  useVersionInAddress,
  type Version,
} from "./state";

interface Opened {
  editor: Editor;
  version: Version;
}

/** The workspace on the file, or on the version that `?version=` names. */
export function LiveOrPreview({ live }: { live: Editor }): ReactNode {
  const [wanted, show] = useVersionInAddress();
  const [opened, setOpened] = useState<Opened>();
  const [since, compareWith] = useState("");
  const shown = wanted ? opened : undefined;
  const differences = useDifferences(live.file.id, shown?.version.id, since);
  const viewNow = useEffectEvent(() => (shown?.editor ?? live).state);
  const giveUp = useEffectEvent((error: unknown) => {
    notify(`That version cannot be opened. ${describeError(error)}`);
    show(opened?.version.id);
  });
  const isOpen = useEffectEvent((id: string) => opened?.version.id === id);

  useEffect(() => {
    if (!wanted) return setOpened(undefined);
    if (isOpen(wanted)) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    open(live.file.id, wanted, signal).then(
      (next) => {
        if (signal.aborted) return close(next);
        // The same spot of the same page, so that only what differs moves.
        const { page, camera, viewport } = viewNow();
        next.editor.resize(viewport);
        if (viewport.width > 0 && page === next.editor.state.page) next.editor.update({ camera });
        next.editor.update({ sidePanel: HISTORY_PANEL });
        setOpened(next);
      },
      (error: unknown) => signal.aborted || giveUp(error),
    );
    return () => leaving.abort();
  }, [live, wanted]);

  useEffect(() => {
    if (!opened) return;
    const behind = window.artel;
    window.artel = { file: opened.editor.file, editor: opened.editor };
    return () => {
      if (window.artel?.editor === opened.editor) window.artel = behind;
      close(opened);
    };
  }, [opened]);

  useEffect(() => followLayerLink(live), [live]);

  const preview = shown && {
    live,
    version: shown.version,
    leaving: shown.version.id !== wanted,
    since,
    compareWith,
    differences,
  };
  return (
    <PreviewContext value={preview}>
      <EditorContext value={shown?.editor ?? live}>
        <Workspace key={shown?.version.id} />
      </EditorContext>
    </PreviewContext>
  );
}

async function open(id: string, version: string, signal: AbortSignal): Promise<Opened> {
  const described = await api.get("/files/{id}/versions/{version}", { id, version, signal });
  const editor = new Editor(await openFile({ file: id, version, signal }));
  await editor.showPage(editor.state.page);
  return { editor, version: described };
}

function close({ editor }: Opened): void {
  editor.detach();
  void editor.file.close();
}

function useDifferences(
  id: string,
  version: string | undefined,
  since: string,
): Differences | string | undefined {
  const [latest, setLatest] = useState<{ version: string; since: string; result: Differences | string }>();
  useEffect(() => {
    if (!version) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    void api
      .get("/files/{id}/versions/{version}/changes", { id, version, since: since || undefined, signal })
      .catch(describeError)
      .then((result) => signal.aborted || setLatest({ version, since, result }));
    return () => leaving.abort();
  }, [id, version, since]);
  return latest && latest.version === version && latest.since === since ? latest.result : undefined;
}

/** A search result's address names a layer with `?layer=`. */
function followLayerLink(editor: Editor): (() => void) | undefined {
  const url = new URL(location.href);
  const layer = url.searchParams.get("layer");
  if (!layer) return;
  const follow = (): void => {
    const { loaded, viewport, page } = editor.state;
    if (!loaded || viewport.width === 0) return;
    stop();
    const now = new URL(location.href);
    now.searchParams.delete("layer");
    history.replaceState(history.state, "", now);
    // After the editor has fitted the whole page.
    queueMicrotask(() => showLayer(editor, page, layer));
  };
  const stop = editor.store.subscribe(follow);
  follow();
  return stop;
}
