import "./canvas.css";
import { ContextMenu } from "radix-ui";
import { type ReactNode, useEffect, useRef } from "react";
import { DEFAULT_BACKGROUND } from "../document/layer";
import { asColor } from "../document/values";
import { toScreen } from "../editor/camera";
import { CANVAS_OVERLAYS } from "../editor/chrome";
import { LAYER, ORDER } from "../editor/commands";
import { useEditor, useEditorState, useLayer } from "../editor/context";
import type { Editor, EditorState } from "../editor/editor";
import { CommandItems, MENU } from "../panels/CommandItems";
import { Scene } from "../scene/scene";
import { Splash } from "../ui/Splash";
import { PointerInput } from "./input";

export function Canvas(): ReactNode {
  const editor = useEditor();
  const surface = useRef<HTMLDivElement>(null);
  const view = useRef<HTMLDivElement>(null);
  const page = useLayer(useEditorState((state) => state.page));
  const loaded = useEditorState((state) => state.loaded);
  const loadError = useEditorState((state) => state.loadError);

  useEffect(() => {
    if (!surface.current || !view.current) return;
    const input = new PointerInput(editor, surface.current);
    const stopDrawing = draw(editor, view.current);
    const observer = new ResizeObserver(([entry]) => {
      if (entry) editor.resize({ width: entry.contentRect.width, height: entry.contentRect.height });
    });
    observer.observe(surface.current);
    return () => {
      observer.disconnect();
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
          </div>
        </ContextMenu.Trigger>
        <ContextMenu.Portal>
          <ContextMenu.Content {...MENU}>
            <CommandItems menu={ContextMenu} groups={[ORDER, LAYER]} />
          </ContextMenu.Content>
        </ContextMenu.Portal>
      </ContextMenu.Root>
      {!loaded && (
        <Splash title={loadError ? "This page cannot be loaded" : "Loading the page…"} busy={!loadError}>
          {loadError && <p>{loadError}</p>}
          {loadError && (
            <button type="button" className="button" onClick={() => editor.showPage(editor.state.page)}>
              Try again
            </button>
          )}
        </Splash>
      )}
    </>
  );
}

/** The scene follows the editor's state directly, so a pan or an edit does not wait for React. */
function draw({ file, model, store, state }: Editor, view: HTMLElement): () => void {
  const scene = new Scene(view, file, model);
  const follow = ({ page, loaded, camera, typing }: EditorState, before?: EditorState): void => {
    if (page !== before?.page || loaded !== before.loaded) scene.show(loaded ? page : undefined);
    if (camera !== before?.camera) scene.look(toScreen(camera));
    if (typing !== before?.typing) scene.conceal(typeof typing === "string" ? typing : undefined);
  };
  follow(state);
  const unsubscribe = store.subscribe(follow);
  return () => {
    unsubscribe();
    scene.destroy();
  };
}
