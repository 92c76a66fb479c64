import type { Transaction } from "@artel/client";
import { type LucideIcon, X } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import type { Layer } from "../../document/layer";
import { asFields, asList, type Fields } from "../../document/values";
import type { Editor } from "../../editor/editor";
import { IconButton } from "../../ui/IconButton";

export interface SectionProps {
  layers: readonly Layer[];
}

/** Applied to a value as it is by then, so that a colleague's change to another part of it stands. */
export type Update<T> = (change: (now: T) => T) => void;

const MOST_LISTED = 32;
const FLYOUT_GAP = 8;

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

interface SectionFrameProps {
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, action, children }: SectionFrameProps): ReactNode {
  return (
    <section className="design-section" aria-label={title}>
      <header className="section-header">
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}

interface FlyoutProps {
  title: string;
  /** A button. */
  trigger: ReactNode;
  children: ReactNode | ((close: () => void) => ReactNode);
}

/** A popover that opens beside the panel, so that it covers none of the fields. */
export function Flyout({ title, trigger, children }: FlyoutProps): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [offset, setOffset] = useState<number>();
  const toggle = (open: boolean): void => {
    const left = (element: Element | null | undefined): number => element?.getBoundingClientRect().left ?? 0;
    const panel = button.current?.closest(".design, [role=dialog]");
    setOffset(open ? left(button.current) - left(panel) + FLYOUT_GAP : undefined);
  };
  return (
    <Popover.Root open={offset !== undefined} onOpenChange={toggle}>
      <Popover.Trigger ref={button} asChild>
        {trigger}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover flyout"
          aria-label={title}
          side="left"
          align="start"
          alignOffset={-8}
          sideOffset={offset}
          collisionPadding={8}
          onOpenAutoFocus={(event) => {
            // On a button, the focus would bring up its tooltip, which would take the first Escape.
            event.preventDefault();
            const content = event.target as HTMLElement;
            (content.querySelector<HTMLElement>("[type=search]") ?? content).focus();
          }}
        >
          <header className="section-header">
            <h2>{title}</h2>
            <Popover.Close className="icon-button" aria-label="Close">
              <X />
            </Popover.Close>
          </header>
          {typeof children === "function" ? children(() => toggle(false)) : children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

interface SegmentsProps<T extends string> {
  value: string | undefined;
  options: Record<T, readonly [label: string, icon: LucideIcon]>;
  onCommit(value: T): void;
}

export function Segments<T extends string>({ value, options, onCommit }: SegmentsProps<T>): ReactNode {
  return (
    <div className="segments">
      {(Object.keys(options) as T[]).map((option) => (
        <IconButton
          key={option}
          label={options[option][0]}
          icon={options[option][1]}
          aria-pressed={value === option}
          onClick={() => onCommit(option)}
        />
      ))}
    </div>
  );
}
