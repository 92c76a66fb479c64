import { place } from "../../actions/arrange";
import { componentsShown } from "../../document/hit";
import { isInner } from "../../document/inner";
import type { Model } from "../../document/model";
import { asString } from "../../document/values";
import type { Editor } from "../../editor/editor";
import { notify } from "../../ui/Notices";

export const DRAG_TYPE = "application/x-artel-layers";

export interface Row {
  id: string;
  depth: number;
}

/** Where dragged layers land, as seen in the list. */
export type DropZone = "above" | "inside" | "below";

/** The open part of a page's tree, frontmost first. */
export function listRows(model: Model, page: string, expanded: ReadonlySet<string>): Row[] {
  const rows: Row[] = [];
  const visit = (parent: string, depth: number): void => {
    for (const id of model.childIds(parent).toReversed()) {
      rows.push({ id, depth });
      if (expanded.has(id)) visit(id, depth + 1);
    }
  };
  visit(page, 0);
  return rows;
}

/** It does not look into an instance, which would derive all its layers. */
export function isExpandable(model: Model, id: string): boolean {
  const { type, component } = model.storedProps(id);
  return model.hasChildren(type === "instance" ? asString(component) : id);
}

/** Nothing can be dropped on or into itself, or into an instance. */
export function takesDrop({ model, state }: Editor, target: string): boolean {
  const chain = [target, ...model.ancestors(target).map(({ id }) => id)];
  return !isInner(target) && !chain.some((id) => state.selection.includes(id));
}

export function dropSelection(editor: Editor, target: string, zone: DropZone): void {
  const { model, file, stored } = editor;
  const parent = zone === "inside" ? target : model.layer(target)?.parent;
  if (!parent || !takesDrop(editor, target)) return;
  const shown = componentsShown(model, stored);
  if (shown.has(parent) || model.ancestors(parent).some(({ id }) => shown.has(id))) {
    notify("A component cannot contain an instance of itself.");
    return;
  }
  const leaving = new Set(editor.state.selection);
  const staying = file.children(parent).filter((id) => !leaving.has(id));
  const behind = { inside: staying.at(-1), above: target, below: staying[staying.indexOf(target) - 1] }[zone];
  place(editor, stored, parent, behind);
}
