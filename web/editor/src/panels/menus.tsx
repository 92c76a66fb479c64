// Which commands each menu holds.
import { ChevronRight } from "lucide-react";
import { ContextMenu, DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { COMPONENT_COMMANDS } from "../components/commands";
import { ALIGNMENT } from "../editor/alignment";
import {
  COPY,
  COPY_LINK,
  type Command,
  EDIT,
  GROUPING,
  HISTORY,
  LAYER,
  NAVIGATION,
  ORDER,
  PASTE,
  PASTE_HERE,
  SELECTION,
  VIEW,
} from "../editor/commands";
import { useEditor } from "../editor/context";
import { CommandItems } from "./CommandItems";

/** Only what can be done with the selection. */
export function ContextItems({ onCanvas = false }: { onCanvas?: boolean }): ReactNode {
  const editor = useEditor();
  const clipboard = [...COPY, onCanvas ? PASTE_HERE : PASTE, ...EDIT, COPY_LINK];
  const rest =
    editor.selected.length > 0 ? [ORDER, GROUPING, COMPONENT_COMMANDS, LAYER] : [SELECTION.slice(0, 1), VIEW];
  const groups = [clipboard, ...rest]
    .map((commands) => commands.filter(({ enabled }) => enabled?.(editor) ?? true))
    .filter((commands) => commands.length > 0);
  return <CommandItems menu={ContextMenu} groups={groups} />;
}

export function MainItems(): ReactNode {
  const submenus: Record<string, (readonly Command[])[]> = {
    Edit: [HISTORY, [...COPY, PASTE, ...EDIT, COPY_LINK], SELECTION],
    View: [VIEW, NAVIGATION],
    Object: [GROUPING, COMPONENT_COMMANDS, ORDER, LAYER],
    Arrange: [ALIGNMENT],
  };
  return Object.entries(submenus).map(([title, groups]) => (
    <DropdownMenu.Sub key={title}>
      <DropdownMenu.SubTrigger>
        {title}
        <ChevronRight />
      </DropdownMenu.SubTrigger>
      <DropdownMenu.Portal>
        <DropdownMenu.SubContent className="menu" sideOffset={12} alignOffset={-8} collisionPadding={8}>
          <CommandItems menu={DropdownMenu} groups={groups} />
        </DropdownMenu.SubContent>
      </DropdownMenu.Portal>
    </DropdownMenu.Sub>
  ));
}
