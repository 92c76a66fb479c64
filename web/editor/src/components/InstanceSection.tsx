import { ChevronDown, Crosshair, Diamond, RotateCcw, Unlink } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { setText } from "../actions/style";
import { isInner } from "../document/inner";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import { asString } from "../document/values";
import { useEditor } from "../editor/context";
import { common, editEach, type SectionProps } from "../panels/design/editing";
import { Flyout } from "../panels/design/Flyout";
import { Section } from "../panels/design/Section";
import { Field, Select } from "../ui/Field";
import { IconButton } from "../ui/IconButton";
import { attempt } from "../ui/Notices";
import { ComponentList } from "./ComponentList";
import { detachInstances } from "./detach";
import { componentOf, isDeleted, loadPageOf } from "./library";
import { goToMain, restoreComponent, setOf, variantsIn } from "./mains";
import { hasOverrides, resetOverrides, swapInstances } from "./overrides";
import { choicesOf, closestVariant, isVariant, propertiesOf, titleOf } from "./variants";

const MOST_PARTS = 8;
const MOST_VISITED = 200;

export function ResetButton(): ReactNode {
  const editor = useEditor();
  return (
    <IconButton
      icon={RotateCcw}
      label="Reset overrides"
      disabled={!hasOverrides(editor)}
      onClick={() => resetOverrides(editor)}
    />
  );
}

export function InstanceSection({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const { model } = editor;
  const only = layers.length === 1 ? layers[0] : undefined;
  const component = only && componentOf(model, only);
  const description = asString(component?.props.description);
  const actions = (
    <>
      {only && (
        <IconButton icon={Crosshair} label="Go to main component" onClick={() => goToMain(editor, only)} />
      )}
      <ResetButton />
      <IconButton
        icon={Unlink}
        label="Detach instance"
        disabled={layers.some(({ id }) => isInner(id))}
        onClick={() => detachInstances(editor)}
      />
    </>
  );
  return (
    <Section title={only ? "Instance" : `${layers.length} instances`} action={actions}>
      <div className="design-row">
        <SwapButton label="Swap instance" layers={layers} />
      </div>
      {description && <p className="hint description">{description}</p>}
      {only && !component && <p className="hint">Its main component does not exist. Swap it for another.</p>}
      {component && isDeleted(component) && (
        <p className="hint">
          Its main component was deleted.{" "}
          <button
            type="button"
            className="text-button"
            onClick={() => restoreComponent(editor, component.id)}
          >
            Restore
          </button>
        </p>
      )}
      <Variants layers={layers} />
      {only && <Parts instance={only} />}
    </Section>
  );
}

function SwapButton({ label, layers }: SectionProps & { label: string }): ReactNode {
  const editor = useEditor();
  const title = common(layers, (layer) => {
    const component = componentOf(editor.model, layer);
    return component ? titleOf(editor.model, component) : "Missing component";
  });
  const trigger = (
    <button type="button" className="field chooser swap" aria-label={`${label}: ${title ?? "Mixed"}`}>
      <Diamond />
      <strong>{title ?? "Mixed"}</strong>
      <ChevronDown />
    </button>
  );
  return (
    <Flyout title="Swap instance" trigger={trigger}>
      {(close) => (
        <ComponentList
          onPick={(component) => {
            swapInstances(editor, layers, () => component);
            close();
          }}
        />
      )}
    </Flyout>
  );
}

/** One choice for each property, if all the instances come from one set. */
function Variants({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const { model } = editor;
  const components = layers.flatMap((layer) => componentOf(model, layer) ?? []);
  const [first] = components;
  if (!first || !isVariant(model, first) || components.some(({ parent }) => parent !== first.parent))
    return null;
  const set = setOf(model, first);
  if (!set) {
    const load = (): Promise<void> =>
      attempt("The variants were not loaded.", () => loadPageOf(editor, first.id));
    return (
      <p className="hint">
        Its variants are on another page.{" "}
        <button type="button" className="text-button" onClick={load}>
          Load them
        </button>
      </p>
    );
  }
  const variants = variantsIn(model, set.id);
  const choose = (property: string, value: string): void =>
    swapInstances(editor, layers, (instance) =>
      closestVariant(variants, componentOf(model, instance) ?? first, property, value),
    );
  return (
    <div className="design-form">
      {[...propertiesOf(variants)].map(([property, values]) => (
        <Fragment key={property}>
          <span title={property}>{property}</span>
          <Select
            label={property}
            options={new Map([...values].map((value) => [value, value]))}
            value={common(components, (component) => choicesOf(component).get(property) ?? "None")}
            onCommit={(value) => choose(property, value)}
          />
        </Fragment>
      ))}
    </div>
  );
}

/** The texts of one line and the nested instances, which are what people override most. */
function partsOf(model: Model, instance: Layer): Layer[] {
  const parts: Layer[] = [];
  let budget = MOST_VISITED;
  const visit = (parent: string): void => {
    for (const layer of model.layers(model.childIds(parent))) {
      if (--budget < 0 || parts.length === MOST_PARTS) return;
      if (layer.hidden) continue;
      if (layer.type === "instance" || (layer.type === "text" && !asString(layer.props.text).includes("\n")))
        parts.push(layer);
      visit(layer.id);
    }
  };
  visit(instance.id);
  return parts;
}

function Parts({ instance }: { instance: Layer }): ReactNode {
  const editor = useEditor();
  const parts = partsOf(editor.model, instance);
  if (parts.length === 0) return null;
  return (
    <div className="design-form">
      {parts.map((part) => {
        // A text with no name would be named by what is being typed.
        const name = part.type === "text" ? asString(part.props.name, "Text") : part.name;
        return (
          <Fragment key={part.id}>
            <span title={name}>{name}</span>
            {part.type === "text" ? (
              <Field
                label={`Content of ${name}`}
                value={asString(part.props.text)}
                onCommit={(text) => editEach(editor, [part], (tx, layer) => setText(tx, layer, { text }))}
              />
            ) : (
              <SwapButton label="Swap nested instance" layers={[part]} />
            )}
          </Fragment>
        );
      })}
    </div>
  );
}
