import { storedId } from "../document/inner";
import type { Editor } from "../editor/editor";

/** Takes a step back or forth, and selects what that changed, so that no undo happens out of sight. */
export function retrace(editor: Editor, way: "undo" | "redo"): void {
  const { file, model } = editor;
  let touched: string[] = [];
  const stop = file.on("change", ({ created, changed, moved }) => {
    touched = [...created, ...changed, ...moved];
  });
  try {
    file[way]();
  } finally {
    stop();
  }
  const selected = new Set(editor.state.selection.map(storedId));
  const isSelected = (id: string): boolean =>
    selected.has(id) || model.ancestors(id).some((each) => selected.has(each.id));
  const byPage = Map.groupBy(touched, (id) => model.pageOf(id));
  const here = byPage.get(editor.state.page);
  if (here) {
    if (!here.every(isSelected)) editor.select(here);
    editor.reveal(editor.selected);
    return;
  }
  const page = file.pages.find(({ id }) => byPage.has(id))?.id;
  if (page) void editor.showPage(page).then(() => editor.select(byPage.get(page) ?? []));
}
