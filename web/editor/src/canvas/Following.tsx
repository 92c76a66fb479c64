import type { CSSProperties, ReactNode } from "react";
import { useEditor, useEditorState } from "../editor/context";
import { colorOf, usePresence, whereabouts } from "../editor/presence";

/** A frame around the canvas, while this tab follows someone or presents. */
export function Following(): ReactNode {
  const editor = useEditor();
  const following = useEditorState((state) => state.following);
  const presenting = useEditorState((state) => state.presenting);
  const leader = editor.file.presence.others.find(({ id }) => id === following)?.user;
  const audience = usePresence((peers) =>
    presenting ? peers.filter((peer) => whereabouts(peer).following).length : 0,
  );
  if (!leader && !presenting) return null;
  return (
    <div
      className="overlay following"
      style={{ "--color": colorOf(leader ?? editor.file.user) } as CSSProperties}
    >
      <div className="control" role="status">
        {leader
          ? `Following ${leader.name}`
          : `Presenting to ${audience} ${audience === 1 ? "person" : "people"}`}
        <button type="button" onClick={() => editor.update({ following: undefined, presenting: undefined })}>
          Stop
        </button>
      </div>
    </div>
  );
}
