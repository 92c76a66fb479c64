import { ChevronDown, Image } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { TOOL_GROUPS, TOOLS } from "../editor/chrome";
import { PLACE_MEDIA } from "../editor/commands";
import { useCanEdit, useEditor, useEditorState } from "../editor/context";
import { DEFAULT_TOOL } from "../editor/editor";
import { showShortcut } from "../editor/keys";
import { SHAPE_TOOLS } from "../tools/draw";
import type { Tool } from "../tools/tool";
import { IconButton } from "../ui/IconButton";
import { MENU } from "./CommandItems";

export function Toolbar(): ReactNode {
  const canEdit = useCanEdit();
  const chosen = useEditorState((state) => state.tool);
  const usable = ({ edits }: Tool): boolean => canEdit || !edits;
  const active = TOOLS.some((tool) => tool.id === chosen && usable(tool)) ? chosen : DEFAULT_TOOL;
  return (
    <div className="toolbar" role="toolbar" aria-label="Tools">
      {Object.entries(TOOL_GROUPS).map(
        ([name, tools]) =>
          tools.every(usable) && <ToolGroup key={name} name={name} tools={tools} active={active} />,
      )}
    </div>
  );
}

/** Its button holds the tool that was used last. */
function ToolGroup({
  name,
  tools,
  active,
}: {
  name: string;
  tools: readonly Tool[];
  active: string;
}): ReactNode {
  const editor = useEditor();
  const [last, setLast] = useState(tools[0]);
  const shown = tools.find(({ id }) => id === active) ?? last;
  if (shown !== last) setLast(shown);
  if (!shown) return null;
  const take = ({ id }: Tool): void => editor.update({ tool: id });
  const choices = [
    ...tools.map((tool) => ({ ...tool, run: () => take(tool) })),
    ...(tools === SHAPE_TOOLS ? [{ ...PLACE_MEDIA, icon: Image }] : []),
  ];
  return (
    <div className="tool-group">
      <IconButton
        icon={shown.icon}
        label={shown.label}
        shortcut={shown.keys[0] && showShortcut(shown.keys[0])}
        aria-pressed={shown.id === active}
        onClick={() => take(shown)}
      />
      {tools.length > 1 && (
        <DropdownMenu.Root modal={false}>
          <DropdownMenu.Trigger className="icon-button more" aria-label={name}>
            <ChevronDown className="small" />
          </DropdownMenu.Trigger>
          <DropdownMenu.Portal>
            <DropdownMenu.Content {...MENU} side="top" align="start" sideOffset={14}>
              {choices.map(({ label, icon: Icon, keys: [shortcut], run }) => (
                <DropdownMenu.Item key={label} onSelect={() => run(editor)}>
                  <span className="with-icon">
                    <Icon />
                    {label}
                  </span>
                  {shortcut && <kbd>{showShortcut(shortcut)}</kbd>}
                </DropdownMenu.Item>
              ))}
            </DropdownMenu.Content>
          </DropdownMenu.Portal>
        </DropdownMenu.Root>
      )}
    </div>
  );
}
