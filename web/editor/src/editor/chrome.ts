// Everything that plugs into the editor's frame. A feature adds its parts to these lists; its components
// reach the open file through the hooks of ./context.
import type { ComponentType } from "react";
import { Cursors } from "../canvas/Cursors";
import { EmptyPage } from "../canvas/EmptyPage";
import { FrameLabels } from "../canvas/FrameLabels";
import { Guides } from "../canvas/Guides";
import { Points } from "../canvas/Points";
import { Selection } from "../canvas/Selection";
import { TextEditor } from "../canvas/TextEditor";
import { CommentsPanel } from "../comments/CommentsPanel";
import { Inbox } from "../comments/Inbox";
import { Pins } from "../comments/Pins";
import { COMMENTS } from "../comments/state";
import { commentTool } from "../comments/tool";
import { BranchBar } from "../history/Branches";
import { HistoryPanel } from "../history/HistoryPanel";
import { PreviewOverlay } from "../history/PreviewOverlay";
import { HISTORY_PANEL } from "../history/state";
import { Avatars } from "../panels/Avatars";
import { Design } from "../panels/design/Design";
import { SaveStatus } from "../panels/SaveStatus";
import { ZoomMenu } from "../panels/ZoomMenu";
import { ShareButton } from "../share/FileBar";
import { frameTool, SHAPE_TOOLS } from "../tools/draw";
import { handTool } from "../tools/hand";
import { moveTool } from "../tools/move";
import { penTool } from "../tools/pen";
import { pencilTool } from "../tools/pencil";
import { textTool } from "../tools/text";
import type { Tool } from "../tools/tool";
import { ExportButton } from "../transfer/Export";
import { PasteSvg } from "../transfer/PasteSvg";

export interface SidePanel {
  id: string;
  label: string;
  Content: ComponentType;
}

/** At the right of the top bar, from left to right. */
export const TOP_BAR_ACTIONS: Record<string, ComponentType> = {
  BranchBar,
  SaveStatus,
  Avatars,
  Inbox,
  ExportButton,
  ShareButton,
  ZoomMenu,
};

/** The tabs at the right. `state.sidePanel` names the open one. */
export const SIDE_PANELS: readonly SidePanel[] = [
  { id: "design", label: "Design", Content: Design },
  { id: COMMENTS, label: "Comments", Content: CommentsPanel },
  { id: HISTORY_PANEL, label: "History", Content: HistoryPanel },
];

/**
 * Over the canvas, from back to front, in screen coordinates. They let the pointer through, except for
 * elements with the class `control`, which also keep it from the tool.
 */
export const CANVAS_OVERLAYS: Record<string, ComponentType> = {
  EmptyPage,
  FrameLabels,
  Selection,
  Points,
  Guides,
  TextEditor,
  Pins,
  Cursors,
  PasteSvg,
  PreviewOverlay,
};

/** The toolbar, from left to right. Each group shares one button. */
export const TOOL_GROUPS: Record<string, readonly Tool[]> = {
  Move: [moveTool],
  Hand: [handTool],
  Frame: [frameTool],
  Shapes: SHAPE_TOOLS,
  Drawing: [penTool, pencilTool],
  Text: [textTool],
  Comment: [commentTool],
};

/** `state.tool` names the one in hand. */
export const TOOLS: readonly Tool[] = Object.values(TOOL_GROUPS).flat();
