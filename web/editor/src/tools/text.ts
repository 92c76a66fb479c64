import type { PropsInput } from "@artel/client";
import { Type } from "lucide-react";
import { placementIn } from "../actions/transform";
import { around, translation } from "../document/geometry";
import { frameAt, layersAt } from "../document/hit";
import { DEFAULT_TOOL } from "../editor/editor";
import { measureText } from "../scene/text";
import { whole } from "./constrain";
import type { Tool } from "./tool";

export const LONGEST_TEXT = 100_000;
export const TEXT_LOOK: PropsInput = {
  type: "text",
  text: "",
  fontFamily: "Inter",
  fontSize: 16,
  fills: [{ type: "solid", color: "#000000" }],
};

/** A click starts text that grows sideways; a drag makes a box to wrap it in. */
export const textTool: Tool = {
  id: "text",
  label: "Text",
  icon: Type,
  keys: ["T"],
  cursor: "text",
  edits: true,
  press: (editor, start) => ({
    move: (pointer) => editor.update({ marquee: around([start, pointer]) }),
    end(pointer, moved) {
      const { model, state } = editor;
      const existing = moved ? undefined : layersAt(model, state.page, start, 0, () => true).at(-1);
      if (existing?.type === "text") {
        editor.update({ tool: DEFAULT_TOOL, selection: [existing.id], typing: existing.id });
        return;
      }
      const box = around([whole(start), whole(moved ? pointer : start)]);
      const parent = frameAt(model, state.page, start);
      const props = {
        ...TEXT_LOOK,
        ...placementIn(model, parent, translation(box)),
        autoWidth: !moved || undefined,
      };
      const least = measureText({ ...props, width: box.width });
      const draft = { ...props, width: least.width, height: Math.max(least.height, box.height) };
      editor.update({
        tool: DEFAULT_TOOL,
        selection: [],
        typing: { parent, props: draft },
      });
    },
  }),
};
