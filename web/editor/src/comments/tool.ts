import { MessageCircle } from "lucide-react";
import type { Tool } from "../tools/tool";
import { notify } from "../ui/Notices";
import { anchorAt } from "./anchors";
import { COMMENTS, canComment, commentsOf } from "./state";

export const commentTool: Tool = {
  id: COMMENTS,
  label: "Comment",
  icon: MessageCircle,
  keys: ["C"],
  cursor: "crosshair",
  edits: false,
  press: (editor) => ({
    end({ x, y }) {
      if (canComment(editor.file)) commentsOf(editor).setState({ open: anchorAt(editor, { x, y }) });
      else notify("You can read this file's comments, but not write any.");
    },
  }),
};
