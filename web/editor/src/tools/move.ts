import { MousePointer2 } from "lucide-react";
import { enter } from "../actions/selecting";
import { around } from "../document/geometry";
import { choose, isArtboard, layersAt, layersWithin } from "../document/hit";
import { storedId } from "../document/inner";
import type { Layer } from "../document/layer";
import { DEFAULT_TOOL, type Editor } from "../editor/editor";
import { carry } from "./carry";
import { doubleClickPoints, pressPoints } from "./points";
import { resize } from "./resize";
import { rotate } from "./rotate";
import type { Drag, Pointer, Tool } from "./tool";

/** How many screen pixels beside a layer still count as on it. */
const SLACK = 3;

export const moveTool: Tool = {
  id: DEFAULT_TOOL,
  label: "Move",
  icon: MousePointer2,
  keys: ["V"],
  cursor: "default",
  edits: false,

  press(editor, pointer) {
    if (editor.state.points) return pressPoints(editor, pointer);
    if (pointer.handle === "rotate") return rotate(editor, pointer);
    if (pointer.handle) return resize(editor, pointer.handle, pointer);
    const layer = target(editor, pointer);
    const selected = isInSelection(editor, layer);
    const click = (): void => {
      if (!pointer.shift) editor.select(layer ? [layer.id] : []);
      else if (layer) editor.toggleSelected(layer.id);
    };
    const backdrop = !layer || (!selected && !pointer.label && isBackdrop(editor, layer));
    if (backdrop) return marquee(editor, pointer, click);
    // A press within the selection keeps it whole, in case a drag follows.
    if (!selected) click();
    return { move: carry(editor, pointer), end: (_, moved) => selected && !moved && click() };
  },

  hover(editor, pointer) {
    const hovered = pointer.handle || editor.state.points ? undefined : target(editor, pointer)?.id;
    if (hovered !== editor.state.hovered) editor.update({ hovered });
  },

  doubleClick(editor, pointer) {
    if (editor.state.points) return doubleClickPoints(editor, pointer);
    const layers = under(editor, pointer);
    const at = layers.findIndex(({ id }) => editor.state.selection.includes(id));
    const inner = layers[at + 1];
    if (pointer.label && editor.canEdit) editor.update({ renaming: pointer.label });
    else if (at >= 0 && inner) editor.select([inner.id]);
    else if (at >= 0 && editor.model.childIds(layers[at]?.id ?? "").length === 0) enter(editor);
  },
};

/** A menu is about the selection if it is opened on it, and otherwise about what it is opened on. */
export function selectForMenu(editor: Editor, pointer: Pointer): void {
  const layer = target(editor, pointer);
  if (!isInSelection(editor, layer)) editor.select(layer ? [layer.id] : []);
}

function isInSelection({ model, state }: Editor, layer: Layer | undefined): boolean {
  return (
    layer !== undefined &&
    [layer, ...model.ancestors(layer.id)].some(({ id }) => state.selection.includes(id))
  );
}

/** An instance's layers are derived only once it is selected, or with Ctrl. */
function under({ model, state }: Editor, pointer: Pointer): Layer[] {
  const opens = ({ id }: Layer): boolean =>
    pointer.mod || state.selection.some((each) => storedId(each) === storedId(id));
  return layersAt(model, state.page, pointer, SLACK / state.camera.zoom, opens);
}

function target(editor: Editor, pointer: Pointer): Layer | undefined {
  const { model, state } = editor;
  if (pointer.label) return model.layer(pointer.label);
  const layers = under(editor, pointer);
  return pointer.mod ? layers.at(-1) : choose(model, layers, state.selection);
}

/** Dragging across the background of a filled artboard selects what is on it. */
function isBackdrop({ model }: Editor, layer: Layer): boolean {
  return isArtboard(model, layer) && model.hasChildren(layer.id);
}

function marquee(editor: Editor, start: Pointer, click: () => void): Drag {
  const kept = start.shift ? editor.state.selection : [];
  return {
    move(pointer) {
      const area = around([start, pointer]);
      editor.update({ marquee: area });
      editor.select([...kept, ...layersWithin(editor.model, editor.state.page, area).map(({ id }) => id)]);
    },
    end: (_, moved) => moved || click(),
  };
}
