import type { ReactNode } from "react";
import { TOOLS } from "../editor/chrome";
import { useCanEdit, useEditor, useEditorState } from "../editor/context";
import { DEFAULT_TOOL } from "../editor/editor";
import { IconButton } from "../ui/IconButton";

export function Toolbar(): ReactNode {
  const editor = useEditor();
  const canEdit = useCanEdit();
  const chosen = useEditorState((state) => state.tool);
  const tools = TOOLS.filter(({ edits }) => canEdit || !edits);
  const active = tools.some(({ id }) => id === chosen) ? chosen : DEFAULT_TOOL;
  return (
    <div className="toolbar" role="toolbar" aria-label="Tools">
      {tools.map(({ id, label, icon, keys }) => (
        <IconButton
          key={id}
          icon={icon}
          label={label}
          shortcut={keys[0]}
          aria-pressed={id === active}
          onClick={() => editor.update({ tool: id })}
        />
      ))}
    </div>
  );
}
