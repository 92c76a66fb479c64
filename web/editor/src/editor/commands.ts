import * as arrange from "../actions/arrange";
import * as selecting from "../actions/selecting";
import { nudge } from "../actions/transform";
import { COMPONENT_COMMANDS } from "../components/commands";
import { ALIGNMENT } from "./alignment";
import { DEFAULT_TOOL, type Editor } from "./editor";

/** Something that a key or a menu item does. */
export interface Command {
  label: string;
  /** The first is the one that menus show. */
  keys: readonly string[];
  run(editor: Editor): void;
  enabled?(editor: Editor): boolean;
}

const selected = ({ state }: Editor): boolean => state.selection.length > 0;
const editable = (editor: Editor): boolean => editor.canEdit && selected(editor);
const onSelection = (commands: Command[]): Command[] =>
  commands.map((each) => ({ ...each, enabled: editable }));

export const HISTORY: readonly Command[] = [
  {
    label: "Undo",
    keys: ["Mod+Z"],
    run: ({ file }) => file.undo(),
    enabled: (e) => e.canEdit && e.file.canUndo,
  },
  {
    label: "Redo",
    keys: ["Mod+Shift+Z", "Mod+Y"],
    run: ({ file }) => file.redo(),
    enabled: (e) => e.canEdit && e.file.canRedo,
  },
];

export const LAYER: readonly Command[] = onSelection([
  { label: "Group", keys: ["Mod+G"], run: (e) => arrange.group(e, "group") },
  { label: "Frame selection", keys: ["Mod+Alt+G"], run: (e) => arrange.group(e, "frame") },
  { label: "Ungroup", keys: ["Mod+Shift+G"], run: arrange.ungroup },
  { label: "Duplicate", keys: ["Mod+D"], run: arrange.duplicate },
  { label: "Rename", keys: ["Mod+R", "F2"], run: (e) => e.update({ renaming: e.state.selection[0] }) },
  { label: "Show or hide", keys: ["Mod+Shift+H"], run: (e) => arrange.toggle(e, e.selected, "hidden") },
  { label: "Lock or unlock", keys: ["Mod+Shift+L"], run: (e) => arrange.toggle(e, e.selected, "locked") },
  { label: "Delete", keys: ["Delete", "Backspace"], run: arrange.remove },
]);

export const ORDER: readonly Command[] = onSelection([
  { label: "Bring to front", keys: ["]", "Mod+Shift+]"], run: (e) => arrange.reorder(e, "front") },
  { label: "Bring forward", keys: ["Mod+]"], run: (e) => arrange.reorder(e, "forward") },
  { label: "Send backward", keys: ["Mod+["], run: (e) => arrange.reorder(e, "backward") },
  { label: "Send to back", keys: ["[", "Mod+Shift+["], run: (e) => arrange.reorder(e, "back") },
]);

export const SELECTION: readonly Command[] = [
  { label: "Select all", keys: ["Mod+A"], run: selecting.selectSiblings },
  { label: "Select children, or edit text", keys: ["Enter"], run: selecting.enter, enabled: selected },
  { label: "Select parent", keys: ["Shift+Enter"], run: selecting.selectParents, enabled: selected },
  { label: "Select nothing", keys: ["Escape"], run: (e) => e.update({ selection: [], tool: DEFAULT_TOOL }) },
];

export const VIEW: readonly Command[] = [
  {
    label: "Zoom in",
    keys: ["Mod+=", "=", "Shift+=", "Mod+Shift+="],
    run: (e) => e.zoomTo(e.state.camera.zoom * 2),
  },
  { label: "Zoom out", keys: ["Mod+-", "-"], run: (e) => e.zoomTo(e.state.camera.zoom / 2) },
  { label: "Zoom to 100%", keys: ["Shift+0", "Mod+0"], run: (e) => e.zoomTo(1) },
  { label: "Zoom to fit", keys: ["Shift+1"], run: (e) => e.zoomToFit() },
  { label: "Zoom to selection", keys: ["Shift+2"], run: (e) => e.zoomToFit(e.selected), enabled: selected },
];

export const HELP: readonly Command[] = [
  {
    label: "Keyboard shortcuts",
    keys: ["Shift+/", "Mod+Shift+/"],
    run: (e) => e.update({ showShortcuts: true }),
  },
];

const DIRECTIONS = { Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] } as const;
const NUDGES = Object.entries(DIRECTIONS).flatMap(([name, [x, y]]) =>
  [1, 10].map(
    (step): Command => ({
      label: `Nudge ${name.toLowerCase()} by ${step}`,
      keys: [`${step > 1 ? "Shift+" : ""}Arrow${name}`],
      run: (editor) => nudge(editor, { x: x * step, y: y * step }),
      enabled: editable,
    }),
  ),
);

export const COMMANDS: readonly Command[] = [
  HISTORY,
  LAYER,
  ORDER,
  COMPONENT_COMMANDS,
  ALIGNMENT,
  SELECTION,
  VIEW,
  HELP,
  NUDGES,
].flat();
