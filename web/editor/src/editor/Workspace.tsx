import "./editor.css";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { Canvas } from "../canvas/Canvas";
import { useCommentFeed } from "../comments/useCommentFeed";
import { AssetsPanel } from "../components/AssetsPanel";
import { Layers } from "../panels/layers/Layers";
import { Pages } from "../panels/Pages";
import { Problems } from "../panels/Problems";
import { Shortcuts } from "../panels/Shortcuts";
import { Toolbar } from "../panels/Toolbar";
import { TopBar } from "../panels/TopBar";
import { SIDE_PANELS } from "./chrome";
import { useEditor, useEditorState } from "./context";
import { useShortcuts } from "./useShortcuts";

export function Workspace(): ReactNode {
  const editor = useEditor();
  const page = useEditorState((state) => state.page);
  const open = useEditorState((state) => state.sidePanel ?? SIDE_PANELS[0]?.id);
  const left = useEditorState((state) => state.leftPanel);
  useShortcuts(editor);
  useCommentFeed(editor);
  return (
    <div className="workspace">
      <TopBar />
      <Tabs.Root value={left} onValueChange={(leftPanel) => editor.update({ leftPanel })} asChild>
        <nav className="sidebar left" aria-label="Pages, layers and assets">
          <Tabs.List className="tabs" aria-label="Contents">
            <Tabs.Trigger value="file">File</Tabs.Trigger>
            <Tabs.Trigger value="assets">Assets</Tabs.Trigger>
          </Tabs.List>
          <Tabs.Content value="file" className="left-panel" tabIndex={-1}>
            <Pages />
            <Layers key={page} />
          </Tabs.Content>
          <Tabs.Content value="assets" className="left-panel" tabIndex={-1}>
            <AssetsPanel />
          </Tabs.Content>
        </nav>
      </Tabs.Root>
      <main className="stage">
        <Canvas />
        <Problems />
        <Toolbar />
      </main>
      <Tabs.Root value={open} onValueChange={(sidePanel) => editor.update({ sidePanel })} asChild>
        <aside className="sidebar right">
          <Tabs.List className="tabs" aria-label="Side panels">
            {SIDE_PANELS.map(({ id, label }) => (
              <Tabs.Trigger key={id} value={id}>
                {label}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {SIDE_PANELS.map(({ id, Content }) => (
            <Tabs.Content key={id} value={id} className="side-panel" tabIndex={-1}>
              <Content />
            </Tabs.Content>
          ))}
        </aside>
      </Tabs.Root>
      <Shortcuts />
    </div>
  );
}
