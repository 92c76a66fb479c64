import {
  AlignCenterHorizontal,
  AlignCenterVertical,
  AlignEndHorizontal,
  AlignEndVertical,
  AlignHorizontalSpaceBetween,
  AlignStartHorizontal,
  AlignStartVertical,
  AlignVerticalSpaceBetween,
  type LucideIcon,
} from "lucide-react";
import { type Axis, align, canAlign, canDistribute, distribute } from "../actions/align";
import type { Command } from "./commands";

type IconCommand = Command & { icon: LucideIcon };

function aligning(label: string, key: string, icon: LucideIcon, axis: Axis, part: number): IconCommand {
  return { label, keys: [key], icon, run: (editor) => align(editor, axis, part), enabled: canAlign };
}

function distributing(label: string, key: string, icon: LucideIcon, axis: Axis): IconCommand {
  return { label, keys: [key], icon, run: (editor) => distribute(editor, axis), enabled: canDistribute };
}

export const ALIGNMENT: readonly IconCommand[] = [
  aligning("Align left", "Alt+A", AlignStartVertical, "x", 0),
  aligning("Align horizontal centres", "Alt+H", AlignCenterVertical, "x", 0.5),
  aligning("Align right", "Alt+D", AlignEndVertical, "x", 1),
  aligning("Align top", "Alt+W", AlignStartHorizontal, "y", 0),
  aligning("Align vertical centres", "Alt+V", AlignCenterHorizontal, "y", 0.5),
  aligning("Align bottom", "Alt+S", AlignEndHorizontal, "y", 1),
  distributing("Distribute horizontally", "Alt+Shift+H", AlignHorizontalSpaceBetween, "x"),
  distributing("Distribute vertically", "Alt+Shift+V", AlignVerticalSpaceBetween, "y"),
];
