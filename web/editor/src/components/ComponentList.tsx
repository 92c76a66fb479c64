import "./components.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type DragEvent, type ReactNode, useMemo, useRef, useState } from "react";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import { useEditor } from "../editor/context";
import { attempt } from "../ui/Notices";
import { matcher, SearchField } from "../ui/SearchField";
import { isDeleted, type Loading, loadAllPages, pageHolding, useDefinitions } from "./library";
import { Preview } from "./Preview";
import { isVariant, titleOf } from "./variants";

/** A component, or a set as its first variant. */
interface Asset {
  component: Layer;
  title: string;
  variants: number;
  heading: string;
  rank: number;
}

interface ComponentListProps {
  onPick(component: Layer): void;
  onDragStart?(component: Layer, event: DragEvent): void;
  /** With this, deleted components are listed too. */
  onRestore?(component: Layer): void;
  disabled?: boolean;
}

const [HEADING_HEIGHT, ROW_HEIGHT] = [28, 48];
const UNKNOWN_PAGE = "On pages that are not loaded";

/** The file's components by page, with a search. */
export function ComponentList({ onPick, onDragStart, onRestore, disabled }: ComponentListProps): ReactNode {
  const { model, file } = useEditor();
  const { layers, ...library } = useDefinitions("component");
  const [query, setQuery] = useState("");
  const scroller = useRef<HTMLDivElement>(null);
  const withDeleted = onRestore !== undefined;
  const rows = useMemo(() => {
    const matches = matcher(query);
    const components = layers.filter((each) => matches(`${titleOf(model, each)} ${each.name}`));
    const assets = assetsOf(
      model,
      components.filter((each) => !isDeleted(each) || (withDeleted && isWorthRestoring(model, each))),
    );
    return assets.flatMap((asset, at) =>
      asset.heading === assets[at - 1]?.heading ? [asset] : [asset.heading, asset],
    );
  }, [model, layers, query, withDeleted]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (at) => (typeof rows[at] === "string" ? HEADING_HEIGHT : ROW_HEIGHT),
    getItemKey: (at) => `${at} ${typeof rows[at]}`,
    overscan: 4,
  });

  const show = (row: Asset | string | undefined): ReactNode => {
    if (typeof row !== "object") {
      const load = (): Promise<void> => attempt("Not all pages were loaded.", () => loadAllPages(file));
      return (
        <>
          <h3>{row}</h3>
          {row === UNKNOWN_PAGE && (
            <button type="button" className="text-button" aria-label="Load all pages" onClick={load}>
              Load
            </button>
          )}
        </>
      );
    }
    const { component, title, variants } = row;
    return (
      <>
        <button
          type="button"
          className="asset"
          title={title}
          disabled={disabled}
          draggable={onDragStart && !disabled}
          onDragStart={(event) => onDragStart?.(component, event)}
          onClick={() => onPick(component)}
        >
          <Preview component={component} />
          <span className="row-text">
            <span>{title}</span>
            {variants > 1 && <small>{variants} variants</small>}
          </span>
        </button>
        {isDeleted(component) && !disabled && (
          <button
            type="button"
            className="text-button"
            aria-label={`Restore ${title}`}
            onClick={() => onRestore?.(component)}
          >
            Restore
          </button>
        )}
      </>
    );
  };

  return (
    <div className="component-list">
      <SearchField label="Search components" value={query} onChange={setQuery} />
      <LibraryNote {...library} />
      {rows.length === 0 && !library.loading && (
        <p className="hint">
          {query
            ? "No component has that name."
            : "No components yet. Select layers and choose Create component, to reuse them."}
        </p>
      )}
      <div ref={scroller} className="asset-scroller">
        <div style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index, start, size }) => (
            <div key={key} className="asset-row" style={{ top: start, height: size }}>
              {show(rows[index])}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

export function LibraryNote({ loading, error, retry }: Loading): ReactNode {
  if (loading) return <p className="hint late">Looking through the file…</p>;
  if (!error) return null;
  return (
    <p className="hint" role="status">
      Those of other pages could not be loaded. {error}{" "}
      <button type="button" className="text-button" onClick={retry}>
        Try again
      </button>
    </p>
  );
}

/** Undoing the creation of a component leaves an empty one among the deleted. */
function isWorthRestoring(model: Model, component: Layer): boolean {
  return model.hasChildren(component.id);
}

function assetsOf(model: Model, components: readonly Layer[]): Asset[] {
  const families = Map.groupBy(components, (each) => (isVariant(model, each) ? each.parent : each.id));
  return [...families.values()]
    .flatMap((family): Asset[] => {
      // As in Figma, the variant at the top left stands for its set.
      const [component] = family.sort((a, b) => a.y - b.y || a.x - b.x);
      if (!component) return [];
      return [
        {
          component,
          title: titleOf(model, component),
          variants: family.length,
          ...shelfOf(model, component),
        },
      ];
    })
    .sort((a, b) => a.rank - b.rank || a.heading.localeCompare(b.heading) || a.title.localeCompare(b.title));
}

function shelfOf(model: Model, component: Layer): Pick<Asset, "heading" | "rank"> {
  const page = pageHolding(model, component.id);
  if (isDeleted(component)) return { heading: "Deleted", rank: 3 };
  if (!page) return { heading: UNKNOWN_PAGE, rank: 2 };
  return page.hidden ? { heading: "From libraries", rank: 1 } : { heading: page.name, rank: 0 };
}
