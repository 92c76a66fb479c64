import type { ReactNode } from "react";
import { TOOLS } from "../editor/chrome";
import { HISTORY, LAYER, ORDER, SELECTION, VIEW } from "../editor/commands";
import { useEditor, useEditorState } from "../editor/context";
import { showShortcut } from "../editor/keys";
import { Dialog } from "../ui/Dialog";

const POINTER = [
  { label: "Pan", keys: ["Space+drag"] },
  { label: "Zoom", keys: ["Mod+scroll"] },
  { label: "Add to the selection", keys: ["Shift+click"] },
  { label: "Select the innermost layer", keys: ["Mod+click"] },
  { label: "Nudge by 1, or by 10 with Shift", keys: ["Arrows"] },
];

export function Shortcuts(): ReactNode {
  const editor = useEditor();
  if (!useEditorState((state) => state.showShortcuts)) return null;
  const groups = {
    Tools: TOOLS,
    View: VIEW,
    Edit: [...HISTORY, ...LAYER],
    Order: ORDER,
    Select: SELECTION,
    Canvas: POINTER,
  };
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={() => editor.update({ showShortcuts: false })}>
      <div className="shortcuts">
        {Object.entries(groups).map(([title, entries]) => (
          <section key={title}>
            <h3>{title}</h3>
            {entries.map(({ label, keys: [shortcut = ""] }) => (
              <p key={label}>
                {label} <kbd>{showShortcut(shortcut)}</kbd>
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
