import type { Peer } from "@artel/client";
import type { ReactNode } from "react";
import { useEditor, usePeers } from "../editor/context";
import type { Editor } from "../editor/editor";
import { colorOf, whereabouts } from "../editor/presence";
import { Tip } from "../ui/IconButton";

const MOST_SHOWN = 5;

export function Avatars(): ReactNode {
  const editor = useEditor();
  const peers = usePeers();
  const { user } = editor.file;
  const rest = peers.slice(MOST_SHOWN);
  return (
    <div className="avatars">
      {rest.length > 0 && (
        <Tip
          text={rest
            .slice(0, 20)
            .map((peer) => peer.user.name)
            .join(", ")}
        >
          <span className="avatar">+{rest.length}</span>
        </Tip>
      )}
      {peers.slice(0, MOST_SHOWN).map((peer) => (
        <Tip key={peer.id} text={peer.user.name}>
          <button
            type="button"
            className="avatar"
            aria-label={`Go to ${peer.user.name}`}
            style={{ background: colorOf(peer.user) }}
            onClick={() => visit(editor, peer)}
          >
            {initial(peer.user.name)}
          </button>
        </Tip>
      ))}
      <Tip text={`${user.name} (you)`}>
        <span className="avatar" style={{ background: colorOf(user) }}>
          {initial(user.name)}
        </span>
      </Tip>
    </div>
  );
}

function initial(name: string): string {
  return ([...name.trim()][0] ?? "?").toUpperCase();
}

async function visit(editor: Editor, peer: Peer): Promise<void> {
  const { page, cursor, selection } = whereabouts(peer);
  if (!editor.file.pages.some(({ id }) => id === page)) return;
  if (page !== editor.state.page) await editor.showPage(page);
  const { camera, viewport } = editor.state;
  if (cursor) {
    const [x, y] = [
      viewport.width / 2 - cursor.x * camera.zoom,
      viewport.height / 2 - cursor.y * camera.zoom,
    ];
    editor.update({ camera: { ...camera, x, y } });
  } else {
    editor.zoomToFit(editor.model.layers(selection), 1);
  }
}
