import type { LucideIcon } from "lucide-react";
import type { Point } from "../document/geometry";
import type { Editor } from "../editor/editor";

/** The pointer, at `x`, `y` on the page. */
export interface Pointer extends Point {
  screen: Point;
  shift: boolean;
  alt: boolean;
  /** Ctrl or ⌘. */
  mod: boolean;
  /** The overlay's handle or frame label under it. */
  handle: string | undefined;
  label: string | undefined;
}

/** What follows a press. All its edits are one undo step. */
export interface Drag {
  /** Called once the pointer has left the spot of the press. */
  move?(pointer: Pointer): void;
  /** `moved` is false for a click. */
  end?(pointer: Pointer, moved: boolean): void;
}

export interface Tool {
  id: string;
  label: string;
  icon: LucideIcon;
  keys: readonly string[];
  cursor: string;
  /** Only for those who may edit. */
  edits: boolean;
  press(editor: Editor, pointer: Pointer): Drag;
  hover?(editor: Editor, pointer: Pointer): void;
  doubleClick?(editor: Editor, pointer: Pointer): void;
}
