import { memo, type ReactNode } from "react";
import { ALIGNMENT } from "../editor/alignment";
import { useCanEdit, useEditor, useEditorState } from "../editor/context";
import { showShortcut } from "../editor/keys";
import { IconButton } from "../ui/IconButton";

/** Its panel renders with every step of a drag, and these seldom change. */
export const AlignButtons = memo(function AlignButtons(): ReactNode {
  const editor = useEditor();
  useCanEdit();
  useEditorState(() => ALIGNMENT.map(({ enabled }) => enabled?.(editor)).join());
  return (
    <div className="align-buttons" role="toolbar" aria-label="Alignment">
      {ALIGNMENT.map(({ label, icon, keys: [shortcut = ""], run, enabled }) => (
        <IconButton
          key={label}
          icon={icon}
          label={label}
          shortcut={showShortcut(shortcut)}
          disabled={!enabled?.(editor)}
          onClick={() => run(editor)}
        />
      ))}
    </div>
  );
});
