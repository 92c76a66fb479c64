import { ROOT, type Transaction } from "@artel/client";
import type { Model } from "../document/model";
import type { Editor } from "../editor/editor";
import { attempt } from "../ui/Notices";
import { freshName } from "./names";

export function addPage(editor: Editor): void {
  const props = { type: "page", name: freshName(editor.model, ROOT, "page") };
  const page = editor.edit((tx) => tx.create({ parent: ROOT, props }));
  if (!page) return;
  void editor.showPage(page);
  editor.update({ renaming: page });
}

export function deletePage(editor: Editor, page: string): Promise<void> {
  return attempt("The page was not deleted.", async () => {
    // A delete takes only what its author has seen.
    await editor.file.loadPage(page);
    editor.edit((tx) => tx.delete(page));
  });
}

/** Gives the page the place of `target` in the list. */
export function movePage(editor: Editor, page: string, target: string): Promise<void> {
  const { file } = editor;
  return attempt("The page was not moved.", async () => {
    await file.loadPage(page);
    const index = file.children(ROOT).indexOf(target);
    if (index >= 0 && page !== target) editor.edit((tx) => tx.move(page, { parent: ROOT, index }));
  });
}

/** A shelf is a hidden page that holds definitions, and is known by its name. */
export function findShelf(model: Model, name: string): string | undefined {
  return model.children(ROOT).find((page) => page.hidden && page.name === name)?.id;
}

export function createShelf(tx: Transaction, name: string): string {
  return tx.create({ parent: ROOT, props: { type: "page", name, hidden: true } });
}

export function turnPage(editor: Editor, step: 1 | -1): void {
  const { pages } = editor.file;
  const next = pages[pages.findIndex(({ id }) => id === editor.state.page) + step];
  if (next) void editor.showPage(next.id);
}
