// Reading and writing one property of several layers at once.
import type { Transaction } from "@artel/client";
import type { Layer } from "../../document/layer";
import { asFields, asList, type Fields } from "../../document/values";
import type { Editor } from "../../editor/editor";

export interface SectionProps {
  layers: readonly Layer[];
}

/** Applied to a value as it is by then, so that a colleague's change to another part of it stands. */
export type Update<T> = (change: (now: T) => T) => void;

const MOST_LISTED = 32;

/** The value that all have, or undefined where they differ. */
export function common<Item, T>(items: readonly Item[], read: (item: Item) => T): T | undefined {
  const [first] = items.slice(0, 1).map(read);
  const text = JSON.stringify(first);
  const same = (value: T): boolean => value === first || JSON.stringify(value) === text;
  return items.every((item) => same(read(item))) ? first : undefined;
}

/** One edit over the layers as they are now, which a colleague may have changed since they were shown. */
export function editEach(
  editor: Editor,
  layers: readonly Layer[],
  write: (tx: Transaction, layer: Layer) => void,
): void {
  editor.edit((tx) => {
    for (const layer of editor.model.layers(layers.map(({ id }) => id))) write(tx, layer);
  });
}

export interface ListRow {
  item: Fields;
  onChange(fields: Fields): void;
  onRemove(): void;
  /** Absent for the frontmost. */
  onRaise?(): void;
}

/** The rows of a list of paints or effects, front to back. */
export function rowsOf(list: unknown, update: Update<readonly unknown[]>): (ListRow & { place: number })[] {
  return asList(list)
    .slice(0, MOST_LISTED)
    .map((item, place) => ({
      place,
      item: asFields(item),
      onChange: (fields: Fields) =>
        update((now) => now.map((each, at) => (at === place ? { ...asFields(each), ...fields } : each))),
      onRemove: () => update((now) => now.toSpliced(place, 1)),
      onRaise:
        place + 1 < asList(list).length
          ? () => update((now) => now.toSpliced(place, 2, ...now.slice(place, place + 2).reverse()))
          : undefined,
    }))
    .reverse();
}
