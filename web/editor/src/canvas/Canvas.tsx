import "./canvas.css";
import { ContextMenu } from "radix-ui";
import { type ReactNode, useEffect, useRef } from "react";
import { serveClipboard } from "../clipboard/system";
import { DEFAULT_BACKGROUND } from "../document/layer";
import { asColor } from "../document/values";
import { toScreen } from "../editor/camera";
import { CANVAS_OVERLAYS } from "../editor/chrome";
import { useEditor, useEditorState, useLayer } from "../editor/context";
import type { Editor, EditorState } from "../editor/editor";
import { followOthers } from "../editor/follow";
import { firstViewShown } from "../headStart";
import { MENU } from "../panels/CommandItems";
import { ContextItems } from "../panels/menus";
import { Scene } from "../scene/scene";
import { Splash } from "../ui/Splash";
import { Following } from "./Following";
import { takeFiles } from "./files";
import { PointerInput } from "./input";

export function Canvas(): ReactNode {
  const editor = useEditor();
  const surface = useRef<HTMLDivElement>(null);
  const view = useRef<HTMLDivElement>(null);
  const page = useLayer(useEditorState((state) => state.page));
  const loaded = useEditorState((state) => state.loaded);

  useEffect(() => {
    if (!surface.current || !view.current) return;
    const input = new PointerInput(editor, surface.current);
    const stopDrawing = draw(editor, view.current);
    const stopFollowing = followOthers(editor);
    const leaving = new AbortController();
    takeFiles(editor, surface.current, leaving.signal);
    serveClipboard(editor, leaving.signal);
    const observer = new ResizeObserver(([entry]) => {
      if (entry) editor.resize({ width: entry.contentRect.width, height: entry.contentRect.height });
    });
    observer.observe(surface.current);
    return () => {
      observer.disconnect();
      leaving.abort();
      stopFollowing();
      stopDrawing();
      input.destroy();
    };
  }, [editor]);

  return (
    <>
      <ContextMenu.Root modal={false}>
        <ContextMenu.Trigger asChild>
          <div
            ref={surface}
            className="canvas"
            role="application"
            aria-label="Canvas"
            aria-busy={!loaded}
            tabIndex={-1}
            style={{ background: asColor(page?.props.background, DEFAULT_BACKGROUND) }}
          >
            <div ref={view} className="overlay" />
            {loaded && Object.entries(CANVAS_OVERLAYS).map(([name, Overlay]) => <Overlay key={name} />)}
            <Following />
          </div>
        </ContextMenu.Trigger>
        <ContextMenu.Portal>
          <ContextMenu.Content {...MENU}>
            <ContextItems onCanvas />
          </ContextMenu.Content>
        </ContextMenu.Portal>
      </ContextMenu.Root>
      {!loaded && <Loading />}
    </>
  );
}

/** Covers the canvas, unless the page can be looked at while it arrives. */
function Loading(): ReactNode {
  const editor = useEditor();
  const loadError = useEditorState((state) => state.loadError);
  const progress = useEditorState((state) => state.progress);
  const bar = <progress aria-label="Loading the page" value={progress} />;
  if (useEditorState((state) => isShown(editor, state)) && !loadError) {
    return (
      <div className="banner arriving">
        <p>You can look around now, and edit once the page has loaded.</p>
        {bar}
      </div>
    );
  }
  return (
    <Splash title={loadError ? "This page cannot be loaded" : "Loading the page…"} busy={!loadError}>
      {loadError ? <p>{loadError}</p> : bar}
      {loadError && (
        <button type="button" className="button" onClick={() => editor.showPage(editor.state.page)}>
          Try again
        </button>
      )}
    </Splash>
  );
}

function isShown({ model }: Editor, { page, loaded }: EditorState): boolean {
  return loaded || model.hasChildren(page);
}

/** The scene follows the editor's state directly, so a pan or an edit does not wait for React. */
function draw(editor: Editor, view: HTMLElement): () => void {
  const scene = new Scene(view, editor.file, editor.model, firstViewShown);
  let before: EditorState | undefined;
  let shown: string | undefined;
  const follow = (): void => {
    const { state } = editor;
    const { camera, viewport, typing } = state;
    const page = isShown(editor, state) ? state.page : undefined;
    if (page !== shown) scene.show(page);
    if (camera !== before?.camera || viewport !== before.viewport) scene.look(toScreen(camera), viewport);
    if (typing !== before?.typing) scene.conceal(typeof typing === "string" ? typing : undefined);
    [before, shown] = [state, page];
  };
  follow();
  const unsubscribe = editor.store.subscribe(follow);
  return () => {
    unsubscribe();
    scene.destroy();
  };
}
