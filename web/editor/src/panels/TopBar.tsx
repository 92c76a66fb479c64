import { ChevronDown, Redo2, Undo2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { retrace } from "../actions/undo";
import { TOP_BAR_ACTIONS } from "../editor/chrome";
import { HELP } from "../editor/commands";
import { useCanEdit, useEditor, useFileState } from "../editor/context";
import { showShortcut } from "../editor/keys";
import { FileName } from "../share/FileBar";
import { IconButton } from "../ui/IconButton";
import { CommandItems, MENU } from "./CommandItems";
import { MainItems } from "./menus";

export function TopBar(): ReactNode {
  const editor = useEditor();
  const canUndo = useFileState(({ canUndo }) => canUndo);
  const canRedo = useFileState(({ canRedo }) => canRedo);
  const canEdit = useCanEdit();
  return (
    <header className="top-bar">
      <div>
        <DropdownMenu.Root modal={false}>
          <DropdownMenu.Trigger className="button quiet" aria-label="Main menu">
            <img src="/icon.svg" alt="" width={22} height={22} />
            <ChevronDown className="small" />
          </DropdownMenu.Trigger>
          <DropdownMenu.Portal>
            <DropdownMenu.Content {...MENU} align="start" sideOffset={6}>
              <DropdownMenu.Item asChild>
                <Link href="/">Back to files</Link>
              </DropdownMenu.Item>
              <DropdownMenu.Separator />
              <MainItems />
              <DropdownMenu.Separator />
              <CommandItems menu={DropdownMenu} groups={[HELP]} />
            </DropdownMenu.Content>
          </DropdownMenu.Portal>
        </DropdownMenu.Root>
        {canEdit && (
          <>
            <IconButton
              icon={Undo2}
              label="Undo"
              shortcut={showShortcut("Mod+Z")}
              disabled={!canUndo}
              onClick={() => retrace(editor, "undo")}
            />
            <IconButton
              icon={Redo2}
              label="Redo"
              shortcut={showShortcut("Mod+Shift+Z")}
              disabled={!canRedo}
              onClick={() => retrace(editor, "redo")}
            />
          </>
        )}
      </div>
      <FileName />
      <div className="actions">
        {Object.entries(TOP_BAR_ACTIONS).map(([key, Action]) => (
          <Action key={key} />
        ))}
      </div>
    </header>
  );
}
