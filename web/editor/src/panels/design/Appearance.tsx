import type { PropsInput } from "@artel/client";
import { Contrast, Pentagon, Scan, SquareRoundCorner } from "lucide-react";
import { type ReactNode, useState } from "react";
import { setLook, setOutline } from "../../actions/style";
import { setCorners } from "../../actions/vector";
import { isFrame, type Layer } from "../../document/layer";
import { asChoice, asNumber, asString } from "../../document/values";
import { useEditor } from "../../editor/context";
import { Check, NumberField, Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { BLEND_MODES } from "./blendModes";
import { common, editEach, type SectionProps } from "./editing";
import { Section } from "./Section";

/** In the order of the fields: each corner's place in `cornerRadius`, and how far its icon is turned. */
const CORNERS = [
  ["Top left", 0, -90],
  ["Top right", 1, 0],
  ["Bottom left", 3, 180],
  ["Bottom right", 2, 90],
] as const;

export function Appearance({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const write = (props: PropsInput): void =>
    editEach(editor, layers, (tx, layer) => setLook(tx, layer, props));
  const cornered = layers.filter((layer) => isFrame(layer) || ["rectangle", "instance"].includes(layer.type));
  const pointed = layers.filter(({ type }) => type === "polygon" || type === "star");
  const mask = common(layers, (layer) => layer.mask);
  return (
    <Section title="Appearance">
      <div className="design-grid">
        <NumberField
          label="Opacity"
          prefix={<Contrast />}
          unit="%"
          min={0}
          max={100}
          value={common(layers, (layer) => layer.opacity * 100)}
          onCommit={(value) => write({ opacity: value < 100 ? value / 100 : undefined })}
        />
        <Select
          label="Blend mode"
          options={BLEND_MODES}
          value={common(layers, ({ props }) => asString(props.blendMode, "normal"))}
          onCommit={(mode) => write({ blendMode: mode === "normal" ? undefined : mode })}
        />
        {cornered.length > 0 && <Corners layers={cornered} />}
        {pointed.length > 0 && (
          <NumberField
            label="Points"
            prefix={<Pentagon />}
            min={3}
            max={100}
            value={common(pointed, ({ type, props }) => asNumber(props.points, type === "star" ? 5 : 3))}
            onCommit={(points) => editEach(editor, pointed, (tx, layer) => setCorners(tx, layer, points))}
          />
        )}
        <Check label="Use as mask" value={mask} onCommit={(value) => write({ mask: value || undefined })} />
        {mask && (
          <Select
            label="Mask type"
            options={{ alpha: "Alpha", outline: "Outline", luminance: "Luminance" }}
            value={common(layers, ({ props }) => asChoice(props.maskType, ["outline", "luminance"], "alpha"))}
            onCommit={(type) => write({ maskType: type === "alpha" ? undefined : type })}
          />
        )}
      </div>
    </Section>
  );
}

/** As stored, also where the layer is too small for them. */
function radiiOf({ props: { cornerRadius } }: Layer): number[] {
  return [0, 1, 2, 3].map((at) =>
    asNumber(Array.isArray(cornerRadius) ? cornerRadius[at] : cornerRadius, 0, 0),
  );
}

function Corners({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const even = (radii: number[]): number | undefined => common(radii, (radius) => radius);
  const [separate, setSeparate] = useState(() => layers.some((layer) => even(radiiOf(layer)) === undefined));
  const write = (change: (radii: number[]) => number[]): void =>
    editEach(editor, layers, (tx, layer) => {
      const radii = change(radiiOf(layer));
      setOutline(tx, layer, { cornerRadius: (even(radii) ?? radii) || undefined });
    });
  return (
    <>
      <div className="design-pair">
        <NumberField
          label="Corner radius"
          prefix={<SquareRoundCorner />}
          min={0}
          value={even(layers.flatMap(radiiOf))}
          onCommit={(value) => write((radii) => radii.fill(value))}
        />
        <IconButton
          icon={Scan}
          label="Separate corners"
          aria-pressed={separate}
          onClick={() => setSeparate(!separate)}
        />
      </div>
      {separate && (
        <div className="design-grid inner">
          {CORNERS.map(([name, at, turn]) => (
            <NumberField
              key={name}
              label={`${name} radius`}
              prefix={<SquareRoundCorner style={{ rotate: `${turn}deg` }} />}
              min={0}
              value={common(layers, (layer) => radiiOf(layer)[at])}
              onCommit={(value) => write((radii) => radii.with(at, value))}
            />
          ))}
        </div>
      )}
    </>
  );
}
