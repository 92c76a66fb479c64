import type { Transaction } from "@artel/client";
import type { ReactNode } from "react";
import type { Layer } from "../../document/layer";
import type { Editor } from "../../editor/editor";

export interface SectionProps {
  layers: readonly Layer[];
}

/** The value that all layers have, or undefined where they differ. */
export function common<T>(layers: readonly Layer[], read: (layer: Layer) => T): T | undefined {
  const [first, ...others] = layers.map(read);
  const text = JSON.stringify(first);
  return others.every((value) => value === first || JSON.stringify(value) === text) ? first : undefined;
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

export function Section({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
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
