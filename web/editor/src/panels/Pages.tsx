import { Plus } from "lucide-react";
import { ContextMenu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { addPage, deletePage, movePage } from "../actions/pages";
import { copyLink } from "../clipboard/system";
import { useCanEdit, useEditor, useEditorState, useLayer } from "../editor/context";
import { IconButton } from "../ui/IconButton";
import { MENU } from "./CommandItems";
import { Rename } from "./Rename";

const DRAG_TYPE = "application/x-artel-page";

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
        {pages.map(({ id }, at) => (
          <li key={id}>
            <Page id={id} previous={pages[at - 1]?.id} next={pages[at + 1]?.id} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Page({ id, previous, next }: { id: string; previous?: string; next?: string }): ReactNode {
  const editor = useEditor();
  const canEdit = useCanEdit();
  const page = useLayer(id);
  const current = useEditorState((state) => state.page === id);
  const renaming = useEditorState((state) => state.renaming === id);
  const [targeted, setTargeted] = useState(false);
  if (!page) return null;
  if (renaming) return <Rename layer={page} />;
  const rename = (): void => editor.update({ renaming: canEdit ? id : undefined });
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild>
        <button
          type="button"
          aria-current={current ? "page" : undefined}
          onClick={() => current || editor.showPage(id)}
          onDoubleClick={rename}
          data-drop={targeted || undefined}
          draggable={canEdit}
          onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAG_TYPE, `${editor.file.id} ${id}`)}
          onDragOver={(event) => {
            if (!event.dataTransfer.types.includes(DRAG_TYPE)) return;
            event.preventDefault();
            setTargeted(true);
          }}
          onDragLeave={() => setTargeted(false)}
          onDrop={({ dataTransfer }) => {
            setTargeted(false);
            const [file, dragged] = dataTransfer.getData(DRAG_TYPE).split(" ");
            if (file === editor.file.id && dragged) void movePage(editor, dragged, id);
          }}
        >
          {page.name}
        </button>
      </ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content {...MENU}>
          <ContextMenu.Item onSelect={() => copyLink(editor, id)}>Copy link to page</ContextMenu.Item>
          {canEdit && (
            <>
              <ContextMenu.Separator />
              <ContextMenu.Item onSelect={rename}>Rename page</ContextMenu.Item>
              <ContextMenu.Item disabled={!previous} onSelect={() => movePage(editor, id, previous ?? id)}>
                Move up
              </ContextMenu.Item>
              <ContextMenu.Item disabled={!next} onSelect={() => movePage(editor, id, next ?? id)}>
                Move down
              </ContextMenu.Item>
              <ContextMenu.Item disabled={!previous && !next} onSelect={() => deletePage(editor, id)}>
                Delete page
              </ContextMenu.Item>
            </>
          )}
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}
