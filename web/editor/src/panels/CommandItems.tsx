import type { ContextMenu, DropdownMenu } from "radix-ui";
import { Fragment, type ReactNode } from "react";
import type { Command } from "../editor/commands";
import { useEditor } from "../editor/context";
import { showShortcut } from "../editor/keys";

interface CommandItemsProps {
  menu: typeof ContextMenu | typeof DropdownMenu;
  groups: readonly (readonly Command[])[];
}

export function CommandItems({ menu: { Item, Separator }, groups }: CommandItemsProps): ReactNode {
  const editor = useEditor();
  return groups.map((commands, at) => (
    <Fragment key={commands[0]?.label}>
      {at > 0 && <Separator />}
      {commands.map(({ label, keys: [shortcut], run, enabled }) => (
        <Item key={label} disabled={enabled?.(editor) === false} onSelect={() => run(editor)}>
          {label}
          {shortcut && <kbd>{showShortcut(shortcut)}</kbd>}
        </Item>
      ))}
    </Fragment>
  ));
}

/** For a menu's content. On closing, it would otherwise take the focus from a field that a command opened. */
export const MENU = {
  className: "menu",
  collisionPadding: 8,
  onCloseAutoFocus: (event: Event): void => event.preventDefault(),
};
