import type { CSSProperties, ReactNode } from "react";
import { useEditorState, usePeers } from "../editor/context";
import { colorOf, whereabouts } from "../editor/presence";

/** Other people's pointers. CSS glides each between updates on the page, so panning moves them at once. */
export function Cursors(): ReactNode {
  const page = useEditorState((state) => state.page);
  const { x, y, zoom } = useEditorState((state) => state.camera);
  const peers = usePeers();
  return (
    <div
      className="overlay"
      style={{ "--pan-x": x, "--pan-y": y, "--zoom": zoom } as CSSProperties}
      aria-hidden
    >
      {peers.map((peer) => {
        const { cursor, page: theirs } = whereabouts(peer);
        if (!cursor || theirs !== page) return null;
        const style = { "--x": cursor.x, "--y": cursor.y, "--color": colorOf(peer.user) } as CSSProperties;
        return (
          <div key={peer.id} className="cursor" style={style}>
            <svg width="18" height="20" aria-hidden>
              <path d="M1 1v16l4.6-4.4 6.9-.6z" />
            </svg>
            <span>{peer.user.name}</span>
          </div>
        );
      })}
    </div>
  );
}
