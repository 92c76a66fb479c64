import type { ArtelFile } from "@artel/client";
import { place } from "../../actions/arrange";
import type { Editor } from "../../editor/editor";

export interface Row {
  id: string;
  depth: number;
}

/** Where dragged layers land, as seen in the list. */
export type DropZone = "above" | "inside" | "below";

/** The open part of a page's tree, frontmost first. */
export function listRows(file: ArtelFile, page: string, expanded: ReadonlySet<string>): Row[] {
  const rows: Row[] = [];
  const visit = (parent: string, depth: number): void => {
    for (const id of file.children(parent).toReversed()) {
      rows.push({ id, depth });
      if (expanded.has(id)) visit(id, depth + 1);
    }
  };
  visit(page, 0);
  return rows;
}

/** Nothing can be dropped on or into itself. */
export function takesDrop({ model, state }: Editor, target: string): boolean {
  return ![target, ...model.ancestors(target).map(({ id }) => id)].some((id) => state.selection.includes(id));
}

export function dropSelection(editor: Editor, target: string, zone: DropZone): void {
  const parent = zone === "inside" ? target : editor.model.layer(target)?.parent;
  if (!parent || !takesDrop(editor, target)) return;
  const staying = editor.file.children(parent).filter((id) => !editor.state.selection.includes(id));
  const behind = { inside: staying.at(-1), above: target, below: staying[staying.indexOf(target) - 1] }[zone];
  place(editor, editor.selected, parent, behind);
}
