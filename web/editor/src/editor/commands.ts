import * as arrange from "../actions/arrange";
import { duplicate } from "../actions/duplicate";
import { chooseMedia } from "../actions/media";
import { turnPage } from "../actions/pages";
import * as points from "../actions/points";
import * as selecting from "../actions/selecting";
import { setLook } from "../actions/style";
import { flip, nudge } from "../actions/transform";
import { retrace } from "../actions/undo";
import { copyFromMenu, copyLink, pasteFromMenu } from "../clipboard/system";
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
const arrangeable = (editor: Editor): boolean => editor.canEdit && editor.stored.length > 0;
const movable = (editor: Editor): boolean => editor.canEdit && editor.movable.length > 0;
const placeable = ({ canEdit, state }: Editor): boolean => canEdit && state.loaded;
const when = (enabled: (editor: Editor) => boolean, commands: Command[]): Command[] =>
  commands.map((each) => ({ enabled, ...each }));

export const HISTORY: readonly Command[] = [
  {
    label: "Undo",
    keys: ["Mod+Z"],
    run: (e) => retrace(e, "undo"),
    enabled: (e) => e.canEdit && e.file.canUndo,
  },
  {
    label: "Redo",
    keys: ["Mod+Shift+Z", "Mod+Y"],
    run: (e) => retrace(e, "redo"),
    enabled: (e) => e.canEdit && e.file.canRedo,
  },
];

/** The browser answers the clipboard's keys with events of its own, so these are only for menus. */
export const COPY: readonly Command[] = [
  { label: "Copy", keys: ["Mod+C"], run: () => copyFromMenu("copy"), enabled: selected },
  { label: "Cut", keys: ["Mod+X"], run: () => copyFromMenu("cut"), enabled: editable },
];
export const PASTE: Command = {
  label: "Paste",
  keys: ["Mod+V"],
  run: () => pasteFromMenu(),
  enabled: placeable,
};
export const PASTE_HERE: Command = {
  label: "Paste here",
  keys: [],
  run: ({ state }) => pasteFromMenu(state.menuAt),
  enabled: placeable,
};
export const PLACE_MEDIA: Command = {
  label: "Image or video…",
  keys: ["Mod+Shift+K"],
  run: chooseMedia,
  enabled: placeable,
};
export const COPY_LINK: Command = {
  label: "Copy link",
  keys: [],
  run: (editor) => copyLink(editor, editor.state.page, editor.state.selection[0]),
};

export const EDIT: readonly Command[] = when(editable, [
  { label: "Duplicate", keys: ["Mod+D"], run: duplicate, enabled: arrangeable },
  { label: "Delete", keys: ["Delete", "Backspace"], run: (e) => arrange.remove(e) },
]);

export const GROUPING: readonly Command[] = when(arrangeable, [
  { label: "Group", keys: ["Mod+G"], run: (e) => arrange.group(e, "group") },
  { label: "Frame selection", keys: ["Mod+Alt+G"], run: (e) => arrange.group(e, "frame") },
  {
    label: "Ungroup",
    keys: ["Mod+Shift+G"],
    run: arrange.ungroup,
    enabled: (e) => e.canEdit && e.stored.some(({ type }) => type === "group" || type === "frame"),
  },
  { label: "Use as mask", keys: ["Mod+Alt+M"], run: (e) => arrange.toggle(e, e.stored, "mask") },
]);

export const LAYER: readonly Command[] = when(editable, [
  { label: "Rename", keys: ["Mod+R", "F2"], run: (e) => e.update({ renaming: e.state.selection[0] }) },
  { label: "Show or hide", keys: ["Mod+Shift+H"], run: (e) => arrange.toggle(e, e.selected, "hidden") },
  { label: "Lock or unlock", keys: ["Mod+Shift+L"], run: (e) => arrange.toggle(e, e.selected, "locked") },
  { label: "Flip horizontally", keys: ["Shift+H"], run: (e) => flip(e, "x"), enabled: movable },
  { label: "Flip vertically", keys: ["Shift+V"], run: (e) => flip(e, "y"), enabled: movable },
]);

export const ORDER: readonly Command[] = when(arrangeable, [
  { label: "Bring to front", keys: ["]", "Mod+Shift+]"], run: (e) => arrange.reorder(e, "front") },
  { label: "Bring forward", keys: ["Mod+]"], run: (e) => arrange.reorder(e, "forward") },
  { label: "Send backward", keys: ["Mod+["], run: (e) => arrange.reorder(e, "backward") },
  { label: "Send to back", keys: ["[", "Mod+Shift+["], run: (e) => arrange.reorder(e, "back") },
]);

export const SELECTION: readonly Command[] = [
  { label: "Select all", keys: ["Mod+A"], run: selecting.selectSiblings },
  { label: "Select children, or edit", keys: ["Enter"], run: selecting.enter, enabled: selected },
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

export const NAVIGATION: readonly Command[] = [
  { label: "Next frame", keys: ["N"], run: (e) => selecting.visitFrame(e, 1) },
  { label: "Previous frame", keys: ["Shift+N"], run: (e) => selecting.visitFrame(e, -1) },
  { label: "Next page", keys: ["PageDown"], run: (e) => turnPage(e, 1) },
  { label: "Previous page", keys: ["PageUp"], run: (e) => turnPage(e, -1) },
  { label: "Show layers", keys: ["Alt+1"], run: (e) => e.update({ leftPanel: "file" }) },
  { label: "Show assets", keys: ["Alt+2", "Shift+I"], run: (e) => e.update({ leftPanel: "assets" }) },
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
      run: (e) => (e.state.points ? points.nudgePoints : nudge)(e, { x: x * step, y: y * step }),
      enabled: editable,
    }),
  ),
);

const OPACITIES = Array.from(
  { length: 10 },
  (_, digit): Command => ({
    label: `Opacity ${(digit || 10) * 10}%`,
    keys: [`${digit}`],
    run: (editor) =>
      editor.edit((tx) => {
        for (const layer of editor.selected) setLook(tx, layer, { opacity: digit / 10 || undefined });
      }),
    enabled: editable,
  }),
);

/** While a vector's points are edited, these take their keys. */
const POINTS: readonly Command[] = when(
  ({ state }) => state.points !== undefined,
  [
    { label: "Finish", keys: ["Enter", "Escape"], run: points.finishPoints },
    {
      label: "Delete points",
      keys: ["Delete", "Backspace"],
      run: (e) => points.deletePoints(e, e.state.points?.picked ?? []),
    },
    {
      label: "Select all points",
      keys: ["Mod+A"],
      run: (e) => points.pickPoints(e, [...points.anchorsOf(points.editedSubpaths(e)).keys()]),
    },
  ],
);

/** Of those that share a key, the first that is enabled runs. */
export const COMMANDS: readonly Command[] = [
  POINTS,
  HISTORY,
  EDIT,
  GROUPING,
  LAYER,
  ORDER,
  COMPONENT_COMMANDS,
  ALIGNMENT,
  SELECTION,
  VIEW,
  NAVIGATION,
  HELP,
  NUDGES,
  OPACITIES,
  PLACE_MEDIA,
].flat();
