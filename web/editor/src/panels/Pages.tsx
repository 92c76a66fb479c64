import { Plus } from "lucide-react";
import { ContextMenu } from "radix-ui";
import type { ReactNode } from "react";
import { addPage, deletePage } from "../actions/pages";
import { useCanEdit, useEditor, useEditorState, useLayer } from "../editor/context";
import { IconButton } from "../ui/IconButton";
import { MENU } from "./CommandItems";
import { Rename } from "./Rename";

export function Pages(): ReactNode {
  const editor = useEditor();
  const canEdit = useCanEdit();
  const pages = useEditorState(() => editor.file.pages);
  return (
    <section className="pages" aria-label="Pages">
      <header className="section-header">
        <h2>Pages</h2>
        {canEdit && <IconButton icon={Plus} label="Add page" onClick={() => addPage(editor)} />}
      </header>
      <ul>
        {pages.map(({ id }) => (
          <li key={id}>
            <Page id={id} last={pages.length === 1} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Page({ id, last }: { id: string; last: boolean }): ReactNode {
  const editor = useEditor();
  const canEdit = useCanEdit();
  const page = useLayer(id);
  const current = useEditorState((state) => state.page === id);
  const renaming = useEditorState((state) => state.renaming === id);
  if (!page) return null;
  if (renaming) return <Rename layer={page} />;
  const rename = (): void => editor.update({ renaming: canEdit ? id : undefined });
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild disabled={!canEdit}>
        <button
          type="button"
          aria-current={current ? "page" : undefined}
          onClick={() => current || editor.showPage(id)}
          onDoubleClick={rename}
        >
          {page.name}
        </button>
      </ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content {...MENU}>
          <ContextMenu.Item onSelect={rename}>Rename page</ContextMenu.Item>
          <ContextMenu.Item disabled={last} onSelect={() => deletePage(editor, id)}>
            Delete page
          </ContextMenu.Item>
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}
