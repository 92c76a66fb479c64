import "./design.css";
import type { ReactNode } from "react";
import { DEFAULT_BACKGROUND } from "../../document/layer";
import { asColor } from "../../document/values";
import { useCanEdit, useEditor, useEditorState, useRevision } from "../../editor/context";
import { ColorField } from "./ColorField";
import { Appearance, Geometry } from "./Geometry";
import { Paints, StrokeOptions } from "./Paints";
import { Section } from "./shared";
import { Typography } from "./Typography";

export function Design(): ReactNode {
  const { model } = useEditor();
  const canEdit = useCanEdit();
  const selection = useEditorState((state) => state.selection);
  useRevision();
  const layers = model.layers(selection);
  const texts = layers.filter(({ type }) => type === "text");
  // A group has no paint of its own, so recolouring it recolours what it holds.
  const open = (found: typeof layers): typeof layers =>
    found.flatMap((layer) => (layer.type === "group" ? open(model.children(layer.id)) : layer));
  const painted = open(layers);
  const filled = painted.filter(({ type }) => type !== "line");
  const stroked = painted.filter(({ type }) => type !== "text");
  return (
    // The key drops what was typed for another selection.
    <fieldset key={selection.join()} className="design" disabled={!canEdit}>
      {layers.length === 0 && <PageDesign />}
      {layers.length > 0 && <Geometry layers={layers} />}
      {layers.length > 0 && <Appearance layers={layers} />}
      {texts.length > 0 && <Typography layers={texts} />}
      {filled.length > 0 && <Paints layers={filled} kind="fills" />}
      {stroked.length > 0 && (
        <Paints layers={stroked} kind="strokes">
          <StrokeOptions layers={stroked} />
        </Paints>
      )}
    </fieldset>
  );
}

function PageDesign(): ReactNode {
  const editor = useEditor();
  const page = useEditorState((state) => state.page);
  return (
    <Section title="Page">
      <div className="design-row">
        <ColorField
          label="Background"
          color={asColor(editor.model.layer(page)?.props.background, DEFAULT_BACKGROUND)}
          onChange={(background) => editor.edit((tx) => tx.set(page, { background }))}
        />
      </div>
    </Section>
  );
}
