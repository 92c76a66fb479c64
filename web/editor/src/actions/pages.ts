import { ROOT } from "@artel/client";
import type { Editor } from "../editor/editor";
import { describeError } from "../editor/words";
import { notify } from "../ui/Notices";
import { freshName } from "./names";

export function addPage(editor: Editor): void {
  let page = "";
  editor.edit((tx) => {
    page = tx.create({ parent: ROOT, props: { type: "page", name: freshName(editor.model, ROOT, "page") } });
  });
  if (!page) return;
  void editor.showPage(page);
  editor.update({ renaming: page });
}

export async function deletePage(editor: Editor, page: string): Promise<void> {
  try {
    // A delete takes only what its author has seen.
    await editor.file.loadPage(page);
    editor.edit((tx) => tx.delete(page));
  } catch (error) {
    notify(`The page was not deleted. ${describeError(error)}`);
  }
}

/** Gives the page the place of `target` in the list. */
export async function movePage(editor: Editor, page: string, target: string): Promise<void> {
  const { file } = editor;
  try {
    await file.loadPage(page);
    const index = file.children(ROOT).indexOf(target);
    if (index >= 0 && page !== target) editor.edit((tx) => tx.move(page, { parent: ROOT, index }));
  } catch (error) {
    notify(`The page was not moved. ${describeError(error)}`);
  }
}

export function turnPage(editor: Editor, step: 1 | -1): void {
  const { pages } = editor.file;
  const next = pages[pages.findIndex(({ id }) => id === editor.state.page) + step];
  if (next) void editor.showPage(next.id);
}
