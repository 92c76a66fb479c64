import { useVirtualizer } from "@tanstack/react-virtual";
import { ContextMenu } from "radix-ui";
import {
  type DragEvent,
  type MouseEvent,
  type ReactNode,
  useDeferredValue,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { place } from "../../actions/arrange";
import { useAtRest, useEditor, useEditorState } from "../../editor/context";
import { MENU } from "../CommandItems";
import { ContextItems } from "../menus";
import { LayerRow } from "./LayerRow";
import { DRAG_TYPE, isExpandable, listRows } from "./rows";

const ROW_HEIGHT = 28;

export function Layers(): ReactNode {
  const editor = useEditor();
  const page = useEditorState((state) => state.page);
  // A page that has just arrived is drawn on the canvas first.
  const isListed = useDeferredValue(useEditorState((state) => state.loaded));
  const structure = useAtRest((state) => (state.loaded && isListed ? state.structure : undefined));
  const selection = useEditorState((state) => state.selection);
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(new Set());
  const scroller = useRef<HTMLDivElement>(null);
  const home = useAtRest(() => editor.selected[0]?.parent);
  const renaming = useEditorState((state) => state.renaming);
  const wanted = useMemo(() => ({ selection, home, renaming }), [selection, home, renaming]);
  const revealed = useRef<typeof wanted>(undefined);

  const selected = useMemo(() => new Set(selection), [selection]);
  const rows = useMemo(
    () => (structure === undefined ? [] : listRows(editor.model, page, expanded)),
    [editor, page, expanded, structure],
  );
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });

  // A new selection opens its ancestors, and on the next pass scrolls to its row.
  useEffect(() => {
    if (revealed.current === wanted || rows.length === 0) return;
    const { selection, renaming } = wanted;
    const ancestors = selection.flatMap((id) => editor.model.ancestors(id).slice(0, -1));
    const closed = ancestors.map(({ id }) => id).filter((id) => !expanded.has(id));
    if (closed.length > 0) {
      setExpanded(new Set([...expanded, ...closed]));
      return;
    }
    revealed.current = wanted;
    const shown = renaming ?? selection.at(-1);
    const at = shown ? rows.findIndex(({ id }) => id === shown) : -1;
    if (at >= 0) list.scrollToIndex(at);
  }, [editor, wanted, expanded, rows, list]);

  const toggle = (id: string): void => {
    const next = new Set(expanded);
    if (!next.delete(id)) next.add(id);
    setExpanded(next);
  };

  const pick = (at: number, id: string, event: MouseEvent): void => {
    const anchor = rows.findIndex((row) => row.id === selection[0]);
    if (event.shiftKey && anchor >= 0) {
      const range = rows.slice(Math.min(anchor, at), Math.max(anchor, at) + 1).map((row) => row.id);
      editor.select(anchor > at ? range.reverse() : range);
    } else if (event.ctrlKey || event.metaKey) {
      editor.toggleSelected(id);
    } else {
      editor.select([id]);
    }
  };

  /** Below the last row is the back of the page. */
  const dropBelow = (event: DragEvent): void => {
    if (event.target !== event.currentTarget || !event.dataTransfer.types.includes(DRAG_TYPE)) return;
    event.preventDefault();
    if (event.type === "drop") place(editor, editor.stored, page, undefined);
  };

  const items = list.getVirtualItems();
  const tabStop =
    items.find(({ index }) => selected.has(rows[index]?.id ?? ""))?.index ?? list.range?.startIndex;

  return (
    <section className="layers" aria-label="Layers">
      <header className="section-header">
        <h2>Layers</h2>
      </header>
      {structure !== undefined && rows.length === 0 && <p className="hint">This page is empty.</p>}
      <ContextMenu.Root modal={false}>
        <ContextMenu.Trigger asChild onDragOver={dropBelow} onDrop={dropBelow}>
          <div ref={scroller} className="layer-scroller">
            <div role="tree" aria-label="Layers" aria-multiselectable style={{ height: list.getTotalSize() }}>
              {items.map(({ index, start }) => {
                const row = rows[index];
                return (
                  row && (
                    <LayerRow
                      key={row.id}
                      row={row}
                      top={start}
                      selected={selected.has(row.id)}
                      tabbable={index === tabStop}
                      expanded={isExpandable(editor.model, row.id) ? expanded.has(row.id) : undefined}
                      onToggle={() => toggle(row.id)}
                      onPick={(event) => pick(index, row.id, event)}
                    />
                  )
                );
              })}
            </div>
          </div>
        </ContextMenu.Trigger>
        <ContextMenu.Portal>
          <ContextMenu.Content {...MENU}>
            <ContextItems />
          </ContextMenu.Content>
        </ContextMenu.Portal>
      </ContextMenu.Root>
    </section>
  );
}
