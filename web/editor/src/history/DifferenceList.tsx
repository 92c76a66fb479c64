import { Minus, PencilLine, Plus } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import type { Difference, Differences } from "./state";

const ICONS = { added: Plus, removed: Minus, changed: PencilLine };
const AT_FIRST = 100;

/** An override's key has the path of an inner layer, which means nothing to people. */
export function nameOfKey(key: string): string {
  return key
    .replace(/^(override|derived)\/.*\//, "inner ")
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

function summary({ kind, moved, keys }: Difference): string {
  if (kind !== "changed") return kind;
  return [...new Set([...(moved ? ["moved"] : []), ...keys.map(nameOfKey)])].join(", ");
}

interface DifferenceListProps {
  of: Differences;
  onPick?(difference: Difference): void;
}

export function DifferenceList({ of: { items, total }, onPick }: DifferenceListProps): ReactNode {
  const [all, setAll] = useState(false);
  const shown = all ? items : items.slice(0, AT_FIRST);
  if (total === 0) return <p className="hint">No changes.</p>;
  return (
    <ul className="differences" aria-label="Changes">
      {shown.map((item, at) => {
        const Icon = ICONS[item.kind];
        const row = (
          <>
            <Icon className="small" data-change={item.kind} />
            <span>{item.name || item.type || item.object}</span> <small>{summary(item)}</small>
          </>
        );
        return (
          <Fragment key={item.object}>
            {item.page !== shown[at - 1]?.page && <li className="page-name">{item.pageName || "Page"}</li>}
            <li>
              {onPick && item.kind !== "removed" ? (
                <button type="button" onClick={() => onPick(item)}>
                  {row}
                </button>
              ) : (
                <div>{row}</div>
              )}
            </li>
          </Fragment>
        );
      })}
      {total > shown.length && (
        <li className="page-name">
          {items.length > shown.length ? (
            <button type="button" onClick={() => setAll(true)}>
              Show {(total - shown.length).toLocaleString()} more
            </button>
          ) : (
            `and ${(total - shown.length).toLocaleString()} more`
          )}
        </li>
      )}
    </ul>
  );
}
