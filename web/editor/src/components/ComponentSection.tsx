import { Component } from "lucide-react";
import type { ReactNode } from "react";
import { isInner } from "../document/inner";
import { useEditor } from "../editor/context";
import { capitalised } from "../letters";
import { Section } from "../panels/design/Section";
import { useSelected } from "../panels/design/useSelected";
import { IconButton } from "../ui/IconButton";
import { InstanceSection, ResetButton } from "./InstanceSection";
import { MainSection } from "./MainSection";
import { canCombine, combineAsVariants, createComponent } from "./mains";

/** The head of the panel: what is selected, and what it has to do with components. */
export function ComponentSection(): ReactNode {
  const editor = useEditor();
  const layers = useSelected();
  const [first] = layers;
  if (!first) return null;
  if (layers.every(({ type }) => type === "instance")) return <InstanceSection layers={layers} />;
  const mains = layers.some(({ type }) => type === "component" || type === "componentSet");
  if (mains && layers.length === 1) return <MainSection layer={first} />;
  const title = layers.length > 1 ? `${layers.length} layers` : capitalised(first.type);
  const create = !mains && (
    <IconButton icon={Component} label="Create component" onClick={() => createComponent(editor)} />
  );
  return (
    <Section title={title} action={layers.some(({ id }) => isInner(id)) ? <ResetButton /> : create}>
      {canCombine(editor) && (
        <div className="design-row">
          <button type="button" className="button" onClick={() => combineAsVariants(editor)}>
            Combine as variants
          </button>
        </div>
      )}
    </Section>
  );
}
