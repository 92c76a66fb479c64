import type { ReactNode } from "react";
import { COMPONENT_COMMANDS } from "../components/commands";
import { ALIGNMENT } from "../editor/alignment";
import { TOOLS } from "../editor/chrome";
import {
  COPY,
  EDIT,
  GROUPING,
  HISTORY,
  LAYER,
  NAVIGATION,
  ORDER,
  PASTE,
  PLACE_MEDIA,
  SELECTION,
  VIEW,
} from "../editor/commands";
import { useEditor, useEditorState } from "../editor/context";
import { showShortcut } from "../editor/keys";
import { Dialog } from "../ui/Dialog";

const POINTER = [
  { label: "Pan", keys: ["Space+drag"] },
  { label: "Zoom", keys: ["Mod+scroll"] },
  { label: "Add to the selection", keys: ["Shift+click"] },
  { label: "Select the innermost layer", keys: ["Mod+click"] },
  { label: "Drag a copy", keys: ["Alt+drag"] },
  { label: "Drag without snapping", keys: ["Mod+drag"] },
  { label: "Nudge by 1, with Shift by 10", keys: ["Arrows"] },
  { label: "Opacity of 10% to 100%", keys: ["1…0"] },
];

export function Shortcuts(): ReactNode {
  const editor = useEditor();
  if (!useEditorState((state) => state.showShortcuts)) return null;
  const groups = {
    Tools: [...TOOLS, PLACE_MEDIA],
    Canvas: POINTER,
    Select: SELECTION,
    Edit: [...HISTORY, ...COPY, PASTE, ...EDIT],
    Object: [...GROUPING, ...COMPONENT_COMMANDS, ...LAYER],
    Arrange: [...ORDER, ...ALIGNMENT],
    View: [...VIEW, ...NAVIGATION],
  };
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={() => editor.update({ showShortcuts: false })}>
      <div className="shortcuts">
        {Object.entries(groups).map(([title, entries]) => (
          <section key={title}>
            <h3>{title}</h3>
            {entries.map(
              ({ label, keys: [shortcut] }) =>
                shortcut && (
                  <p key={label}>
                    {label} <kbd>{showShortcut(shortcut)}</kbd>
                  </p>
                ),
            )}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
