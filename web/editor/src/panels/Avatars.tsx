import type { Peer } from "@artel/client";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { useEditor, useEditorState } from "../editor/context";
import { colorOf, usePresence } from "../editor/presence";
import { initialOf } from "../letters";
import { Tip } from "../ui/IconButton";
import { MENU } from "./CommandItems";

const MOST_SHOWN = 5;

export function Avatars(): ReactNode {
  const editor = useEditor();
  const following = useEditorState((state) => state.following);
  const presenting = useEditorState((state) => state.presenting);
  // Only arrivals and departures matter here, not the twenty moves a second.
  usePresence((peers) => peers.map(({ id }) => id).join());
  const { user, presence } = editor.file;
  const peers = presence.others;
  const rest = peers.slice(MOST_SHOWN);
  const follow = ({ id }: Peer): void =>
    editor.update({ following: id === following ? undefined : id, presenting: undefined });
  const present = (): void =>
    editor.update({ presenting: presenting ? undefined : Date.now(), following: undefined });
  return (
    <div className="avatars">
      {rest.length > 0 && (
        <DropdownMenu.Root modal={false}>
          <DropdownMenu.Trigger className="avatar" aria-label={`${rest.length} more people`}>
            +{rest.length}
          </DropdownMenu.Trigger>
          <DropdownMenu.Portal>
            <DropdownMenu.Content {...MENU} sideOffset={6} style={{ maxHeight: "60vh", overflowY: "auto" }}>
              {rest.map((peer) => (
                <DropdownMenu.Item key={peer.id} onSelect={() => follow(peer)}>
                  {peer.id === following ? "Stop following" : "Follow"} {peer.user.name}
                </DropdownMenu.Item>
              ))}
            </DropdownMenu.Content>
          </DropdownMenu.Portal>
        </DropdownMenu.Root>
      )}
      {peers.slice(0, MOST_SHOWN).map((peer) => (
        <Tip key={peer.id} text={`Follow ${peer.user.name}`}>
          <button
            type="button"
            className="avatar"
            aria-label={`Follow ${peer.user.name}`}
            aria-pressed={peer.id === following}
            style={{ background: colorOf(peer.user) }}
            onClick={() => follow(peer)}
          >
            {initialOf(peer.user.name)}
          </button>
        </Tip>
      ))}
      <Tip text={`${user.name} (you). Click to have everyone follow you.`}>
        <button
          type="button"
          className="avatar"
          aria-label="Follow me"
          aria-pressed={presenting !== undefined}
          style={{ background: colorOf(user) }}
          onClick={present}
        >
          {initialOf(user.name)}
        </button>
      </Tip>
    </div>
  );
}
