import type { PropsInput } from "@artel/client";
import { Menu, Plus, SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { setOutline, setPaints } from "../../actions/style";
import { StyledSection } from "../../components/StyledSection";
import { asChoice, asList, asNumber, asString } from "../../document/values";
import { useEditor } from "../../editor/context";
import { NumberField, Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { common, editEach, type SectionProps, type Update } from "./editing";
import { Flyout } from "./Flyout";
import { FURTHER_PAINT, PaintList } from "./PaintList";

const KINDS = {
  fills: { title: "Fill", link: "fillStyle", first: { type: "solid", color: "#d9d9d9" } },
  strokes: { title: "Stroke", link: "strokeStyle", first: { type: "solid", color: "#000000" } },
} as const;

export function Paints({ layers, kind }: SectionProps & { kind: "fills" | "strokes" }): ReactNode {
  const editor = useEditor();
  const { title, link, first } = KINDS[kind];
  const paints = common(layers, ({ props }) => asList(props[kind]));
  const update: Update<readonly unknown[]> = (change) =>
    editEach(editor, layers, (tx, layer) => setPaints(tx, layer, kind, change(asList(layer.props[kind]))));
  const add = (): void => update((now) => (paints?.length ? [...now, FURTHER_PAINT] : [first]));
  return (
    <StyledSection
      {...{ title, link, layers }}
      action={<IconButton icon={Plus} label={`Add ${title.toLowerCase()}`} onClick={add} />}
      footer={kind === "strokes" && paints?.length !== 0 && <StrokeOptions layers={layers} />}
    >
      {!paints && <p className="hint">Mixed. Click + to replace them all.</p>}
      <PaintList name={title} paints={paints} update={update} />
    </StyledSection>
  );
}

function StrokeOptions({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const write = (props: PropsInput): void =>
    editEach(editor, layers, (tx, layer) => setOutline(tx, layer, props));
  const choice = (key: string, label: string, usual: string, options: Record<string, string>): ReactNode => (
    <Select
      {...{ label, options }}
      value={common(layers, ({ props }) => asString(props[key], usual))}
      onCommit={(value) => write({ [key]: value === usual ? undefined : value })}
    />
  );
  const [dash, gap] = [0, 1].map((at) =>
    common(layers, ({ props }) => asNumber(asList(props.strokeDash)[at] ?? asList(props.strokeDash)[0])),
  );
  const setDash = (length = 0, space = 0): void =>
    write({ strokeDash: length > 0 ? [length, space || length] : undefined });
  return (
    <div className="design-row list-row">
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
      <Flyout
        title="Stroke settings"
        trigger={<IconButton icon={SlidersHorizontal} label="Stroke settings" />}
      >
        <div className="design-form">
          <span>Dash</span>
          <NumberField
            label="Dash"
            min={0}
            max={1000}
            value={dash}
            onCommit={(value) => setDash(value, gap)}
          />
          <span>Gap</span>
          <NumberField
            label="Gap"
            min={0}
            max={1000}
            disabled={!dash}
            value={gap}
            onCommit={(value) => setDash(dash, value)}
          />
          <span>Ends</span>
          {choice("strokeCap", "Ends", "none", { none: "None", round: "Round", square: "Square" })}
          <span>Joins</span>
          {choice("strokeJoin", "Joins", "miter", { miter: "Mitre", round: "Round", bevel: "Bevel" })}
        </div>
      </Flyout>
    </div>
  );
}
