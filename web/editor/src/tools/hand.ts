import { Hand } from "lucide-react";
import type { Tool } from "./tool";

export const handTool: Tool = {
  id: "hand",
  label: "Hand",
  icon: Hand,
  keys: ["H"],
  cursor: "grab",
  edits: false,
  press(editor, { screen: start }) {
    const { x, y } = editor.state.camera;
    return {
      move({ screen }) {
        editor.update({
          camera: { ...editor.state.camera, x: x + screen.x - start.x, y: y + screen.y - start.y },
        });
      },
    };
  },
};
