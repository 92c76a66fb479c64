import { DiamondPlus, Minus, Plus } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { Layer } from "../document/layer";
import { asString } from "../document/values";
import { useEditor } from "../editor/context";
import { Section } from "../panels/design/Section";
import { Field } from "../ui/Field";
import { IconButton } from "../ui/IconButton";
import { notify } from "../ui/Notices";
import { addVariant, changeChoices, setOf, unused, variantsIn } from "./mains";
import { choicesOf, plain, propertiesOf } from "./variants";

/** For a main component, a variant or a set. */
export function MainSection({ layer }: { layer: Layer }): ReactNode {
  const editor = useEditor();
  const set = setOf(editor.model, layer);
  const variants = set ? variantsIn(editor.model, set.id) : [];
  const properties = propertiesOf(variants);
  const isSet = layer.type === "componentSet";
  const addProperty = (): void => {
    const name = unused("Property", new Set(properties.keys()));
    changeChoices(editor, layer, (choices) => [...choices, [name, "Default"]]);
  };
  const rename = (from: string, to: string): void => {
    if (!to || to === from) return;
    if (properties.has(to)) notify("This set has a property of that name already.");
    else
      changeChoices(editor, layer, (choices) =>
        choices.map(([key, value]) => [key === from ? to : key, value]),
      );
  };
  const actions = (
    <>
      {isSet && <IconButton icon={Plus} label="Add property" onClick={addProperty} />}
      <IconButton icon={DiamondPlus} label="Add variant" onClick={() => addVariant(editor, layer)} />
    </>
  );
  return (
    <Section title={isSet ? "Component set" : set ? "Variant" : "Component"} action={actions}>
      {isSet &&
        [...[...properties].entries()].map(([place, [property, values]]) => (
          <div key={place} className="design-row list-row">
            <Field
              label={`Property ${place + 1}`}
              value={property}
              onCommit={(name) => rename(property, plain(name))}
            />
            <span className="variant-values">{[...values].join(", ")}</span>
            <IconButton
              icon={Minus}
              label={`Remove ${property}`}
              disabled={properties.size === 1}
              onClick={() =>
                changeChoices(editor, layer, (choices) => choices.filter(([key]) => key !== property))
              }
            />
          </div>
        ))}
      {set && !isSet && (
        <div className="design-form">
          {[...properties.keys()].map((property) => (
            <Fragment key={property}>
              <span>{property}</span>
              <Field
                label={property}
                value={choicesOf(layer).get(property) ?? ""}
                onCommit={(value) =>
                  plain(value) &&
                  changeChoices(editor, layer, (choices) => [...new Map(choices).set(property, value)])
                }
              />
            </Fragment>
          ))}
        </div>
      )}
      {!isSet && variants.some(({ id, name }) => id !== layer.id && name === layer.name) && (
        <p className="hint">Another variant has the same values.</p>
      )}
      <div className="design-row">
        <Field
          label="Description"
          placeholder="Add a description"
          value={asString(layer.props.description)}
          onCommit={(text) =>
            editor.edit((tx) => tx.set(layer.id, { description: text.trim() || undefined }))
          }
        />
      </div>
    </Section>
  );
}
