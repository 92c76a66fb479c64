import { CaretsToAxisDashedHorizontal, CaretsToAxisDashedVertical, RotateCw } from "lucide-react";
import { memo, type ReactNode } from "react";
import { setLook } from "../../actions/style";
import { flip, hold, moveTo, rotateTo, scale, scalingOf } from "../../actions/transform";
import { apply, type Point } from "../../document/geometry";
import { isInner } from "../../document/inner";
import { isFrame, type Layer } from "../../document/layer";
import type { Model } from "../../document/model";
import { isLine } from "../../document/shapes";
import { useEditor } from "../../editor/context";
import { Check, NumberField } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { common, editEach, type SectionProps } from "./editing";
import { Section } from "./Section";

/** Positions are shown in the nearest frame or the page: a group is no place of its own. */
function spaceOf(model: Model, layer: Layer): string {
  return model.ancestors(layer.id).find(({ type }) => type !== "group")?.id ?? layer.parent;
}

function positionOf(model: Model, layer: Layer): Point {
  const space = spaceOf(model, layer);
  const groups = model.ancestors(layer.id);
  const chain = [
    layer,
    ...groups.slice(
      0,
      groups.findIndex(({ id }) => id === space),
    ),
  ];
  return chain.reduce<Point>((point, { matrix }) => apply(matrix, point), model.box(layer));
}

export function Geometry({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const { model } = editor;
  // Inside an instance, places and sizes are the component's.
  const fixed = layers.some(({ id }) => isInner(id));
  const position = (axis: "x" | "y"): ReactNode => (
    <NumberField
      label={axis.toUpperCase()}
      prefix={axis.toUpperCase()}
      disabled={fixed}
      value={common(layers, (layer) => positionOf(model, layer)[axis])}
      onCommit={(value) =>
        editEach(editor, layers, (tx, layer) => {
          const space = model.toPage(spaceOf(model, layer));
          const now = positionOf(model, layer);
          const [from, to] = [apply(space, now), apply(space, { ...now, [axis]: value })];
          const { e, f } = model.toPage(layer.id);
          moveTo(tx, model, layer.id, { x: e + to.x - from.x, y: f + to.y - from.y });
        })
      }
    />
  );
  const size = (side: "width" | "height", label: string): ReactNode => (
    <NumberField
      label={label}
      prefix={label[0]}
      min={0.01}
      disabled={fixed}
      value={common(layers, (layer) => model.box(layer)[side])}
      onCommit={(value) =>
        editEach(editor, layers, (tx, layer) => {
          const outline = model.outline(layer);
          const factor = value / outline.box[side];
          const [x, y] = side === "width" ? [factor, 1] : [1, factor];
          if (Number.isFinite(factor))
            scale(tx, model, hold(model, layer), scalingOf(outline, x, y, outline.box));
          else if (!isLine(layer)) tx.set(layer.id, { [side]: value });
        })
      }
    />
  );
  const frames = layers.filter((layer) => isFrame(layer) || layer.type === "instance");
  return (
    <Section title="Layout">
      <div className="design-grid">
        {position("x")}
        {position("y")}
        {size("width", "Width")}
        {size("height", "Height")}
        <NumberField
          label="Rotation"
          prefix={<RotateCw />}
          unit="°"
          disabled={fixed}
          value={common(layers, (layer) => layer.rotation)}
          onCommit={(value) => editEach(editor, layers, (tx, layer) => rotateTo(tx, model, layer, value))}
        />
        <Flips fixed={fixed} />
        {frames.length > 0 && (
          <Check
            label="Clip content"
            value={common(frames, ({ clip }) => clip)}
            onCommit={(clip) =>
              editEach(editor, frames, (tx, layer) => setLook(tx, layer, { clip: clip || undefined }))
            }
          />
        )}
      </div>
    </Section>
  );
}

/** The section renders again throughout a drag, and buttons with tips are its costliest part. */
const Flips = memo(function Flips({ fixed }: { fixed: boolean }): ReactNode {
  const editor = useEditor();
  return (
    <div className="icon-buttons">
      <IconButton
        icon={CaretsToAxisDashedVertical}
        label="Flip horizontally"
        disabled={fixed}
        onClick={() => flip(editor, "x")}
      />
      <IconButton
        icon={CaretsToAxisDashedHorizontal}
        label="Flip vertically"
        disabled={fixed}
        onClick={() => flip(editor, "y")}
      />
    </div>
  );
});
