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
