import { useEffect } from "react";
import { TOOLS } from "./chrome";
import { COMMANDS } from "./commands";
import type { Editor } from "./editor";
import { isForControl, shortcutOf } from "./keys";

export function useShortcuts(editor: Editor): void {
  useEffect(() => {
    const pressed = (event: KeyboardEvent): void => {
      if (event.defaultPrevented || isForControl(event)) return;
      const shortcut = shortcutOf(event);
      const tool = TOOLS.find(({ keys }) => keys.includes(shortcut));
      const commands = COMMANDS.filter(({ keys }) => keys.includes(shortcut));
      if (!tool && commands.length === 0) return;
      event.preventDefault();
      if (editor.state.dragging) return;
      if (tool && (editor.canEdit || !tool.edits)) editor.update({ tool: tool.id });
      commands.find(({ enabled }) => enabled?.(editor) ?? true)?.run(editor);
    };
    window.addEventListener("keydown", pressed);
    return () => window.removeEventListener("keydown", pressed);
  }, [editor]);
}
