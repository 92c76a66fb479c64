import type { PropsInput } from "@artel/client";
import { Eye, EyeOff, Menu, Minus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { setOutline, setPaints } from "../../actions/style";
import { asChoice, asColor, asFields, asList, asNumber, asString, type Fields } from "../../document/values";
import { useEditor } from "../../editor/context";
import { NumberField, Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { ColorField } from "./ColorField";
import { common, editEach, Section, type SectionProps } from "./shared";

interface PaintsProps extends SectionProps {
  kind: "fills" | "strokes";
  /** Shown below the paints, if there are any. */
  children?: ReactNode;
}

const KINDS = {
  fills: { title: "Fill", first: { type: "solid", color: "#d9d9d9" } },
  strokes: { title: "Stroke", first: { type: "solid", color: "#000000" } },
};
const FURTHER = { type: "solid", color: "#000000", opacity: 0.2 };
const MOST_LISTED = 32;

export function Paints({ layers, kind, children }: PaintsProps): ReactNode {
  const editor = useEditor();
  const { title, first } = KINDS[kind];
  const paints = common(layers, ({ props }) => asList(props[kind]));
  const write = (change: (paints: readonly unknown[]) => readonly unknown[]): void =>
    editEach(editor, layers, (tx, layer) => setPaints(tx, layer, kind, change(asList(layer.props[kind]))));
  const add = (): void => write((now) => (paints?.length ? [...now, FURTHER] : [first]));
  const rows = (paints ?? [])
    .slice(0, MOST_LISTED)
    .map((paint, place) => ({ paint: asFields(paint), place }));

  return (
    <Section
      title={title}
      action={<IconButton icon={Plus} label={`Add ${title.toLowerCase()}`} onClick={add} />}
    >
      {!paints && <p className="hint">Mixed. Click + to replace them all.</p>}
      {rows.reverse().map(({ paint, place }) => (
        <PaintRow
          key={place}
          title={title}
          paint={paint}
          onChange={(fields) =>
            write((now) => now.map((each, at) => (at === place ? { ...asFields(each), ...fields } : each)))
          }
          onRemove={() => write((now) => now.toSpliced(place, 1))}
        />
      ))}
      {paints?.length !== 0 && children}
    </Section>
  );
}

interface PaintRowProps {
  title: string;
  paint: Fields;
  onChange(fields: PropsInput): void;
  onRemove(): void;
}

function PaintRow({ title, paint, onChange, onRemove }: PaintRowProps): ReactNode {
  const hidden = paint.hidden === true;
  const stops = asList(paint.stops).map((stop) => asColor(asFields(stop).color, "#00000000"));
  return (
    <div className="design-row paint" data-hidden={hidden || undefined}>
      {paint.type === "solid" ? (
        <ColorField
          label={`${title} colour`}
          color={asColor(paint.color, "#000000")}
          onChange={(color) => onChange({ color })}
        />
      ) : (
        <div className="color-field">
          <span
            className="swatch"
            style={{ backgroundImage: stops.length > 1 ? `linear-gradient(${stops.join()})` : undefined }}
          />
          <span className="paint-type">{asString(paint.type, "unknown")}</span>
        </div>
      )}
      <NumberField
        label={`${title} opacity`}
        unit="%"
        min={0}
        max={100}
        value={asNumber(paint.opacity, 1, 0, 1) * 100}
        onCommit={(value) => onChange({ opacity: value < 100 ? value / 100 : undefined })}
      />
      <IconButton
        icon={hidden ? EyeOff : Eye}
        label={`${hidden ? "Show" : "Hide"} ${title.toLowerCase()}`}
        onClick={() => onChange({ hidden: !hidden || undefined })}
      />
      <IconButton icon={Minus} label={`Remove ${title.toLowerCase()}`} onClick={onRemove} />
    </div>
  );
}

export function StrokeOptions({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const write = (props: PropsInput): void =>
    editEach(editor, layers, (tx, layer) => setOutline(tx, layer, props));
  return (
    <div className="design-grid">
      <Select
        label="Stroke position"
        options={{ inside: "Inside", center: "Centre", outside: "Outside" }}
        value={common(layers, ({ props }) => asChoice(props.strokeAlign, ["inside", "outside"], "center"))}
        onCommit={(value) => write({ strokeAlign: value === "center" ? undefined : value })}
      />
      <NumberField
        label="Stroke width"
        prefix={<Menu />}
        min={0}
        max={1000}
        value={common(layers, ({ props }) => asNumber(props.strokeWidth, 1))}
        onCommit={(value) => write({ strokeWidth: value === 1 ? undefined : value })}
      />
    </div>
  );
}
