import { MousePointer2 } from "lucide-react";
import { enter } from "../actions/selecting";
import { moveTo, reparent } from "../actions/transform";
import { around } from "../document/geometry";
import { choose, frameAt, isArtboard, layersAt, layersWithin } from "../document/hit";
import { isFrame, type Layer } from "../document/layer";
import { DEFAULT_TOOL, type Editor } from "../editor/editor";
import { resize } from "./resize";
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
    if (pointer.handle) return resize(editor, pointer.handle, pointer);
    const layer = target(editor, pointer);
    const { selection } = editor.state;
    const selected = [layer, ...editor.model.ancestors(layer?.id ?? "")].some(
      (each) => each && selection.includes(each.id),
    );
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
    const hovered = pointer.handle ? undefined : target(editor, pointer)?.id;
    if (hovered !== editor.state.hovered) editor.update({ hovered });
  },

  doubleClick(editor, pointer) {
    const layers = under(editor, pointer);
    const at = layers.findIndex(({ id }) => editor.state.selection.includes(id));
    const inner = layers[at + 1];
    if (pointer.label && editor.canEdit) editor.update({ renaming: pointer.label });
    else if (at >= 0 && inner) editor.select([inner.id]);
    else if (layers[at]?.type === "text") enter(editor);
  },
};

function under({ model, state }: Editor, pointer: Pointer): Layer[] {
  return layersAt(model, state.page, pointer, SLACK / state.camera.zoom);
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
    end: (_, moved) => (moved ? editor.update({ marquee: undefined }) : click()),
  };
}

/** Drags the selection, into and out of frames as the pointer crosses their edges. */
function carry(editor: Editor, start: Pointer): (pointer: Pointer) => void {
  const { model } = editor;
  const held = model
    .inPaintOrder(editor.selected.filter((layer) => !layer.locked))
    .map(({ id }) => ({ id, from: model.toPage(id) }));
  const carried = new Set(held.map(({ id }) => id));
  let frame = frameAt(model, editor.state.page, start, carried);
  return (pointer) => {
    let [x, y] = [Math.round(pointer.x - start.x), Math.round(pointer.y - start.y)];
    if (pointer.shift) [x, y] = Math.abs(x) > Math.abs(y) ? [x, 0] : [0, y];
    const before = frame;
    frame = frameAt(model, editor.state.page, pointer, carried);
    editor.edit((tx) => {
      for (const { id, from } of held) {
        const layer = model.layer(id);
        const parent = layer && model.layer(layer.parent);
        const free = parent !== undefined && (parent.type === "page" || isFrame(parent));
        if (layer && free && frame !== before && frame !== parent.id) reparent(tx, model, layer, frame);
        moveTo(tx, model, id, { x: from.e + x, y: from.f + y });
      }
    });
  };
}
