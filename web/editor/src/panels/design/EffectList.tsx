import { Droplet, Maximize, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { asColor, asNumber, asString, type Fields } from "../../document/values";
import { NumberField, Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { ColorField } from "./ColorField";
import { type ListRow, rowsOf, type Update } from "./editing";
import { Flyout } from "./Flyout";
import { RowButtons } from "./PaintList";

const TYPES = {
  dropShadow: "Drop shadow",
  innerShadow: "Inner shadow",
  blur: "Layer blur",
  backgroundBlur: "Background blur",
};
const SHADOW = { color: "#00000040", x: 0, y: 4, spread: 0 };
const NO_SHADOW = { color: undefined, x: undefined, y: undefined, spread: undefined };
export const NEW_EFFECT: Fields = { type: "dropShadow", ...SHADOW, blur: 4 };

export function EffectList({
  effects,
  update,
}: {
  effects: unknown;
  update: Update<readonly unknown[]>;
}): ReactNode {
  return rowsOf(effects, update).map(({ place, ...row }) => <EffectRow key={place} {...row} />);
}

function isShadow(type: unknown): boolean {
  return type === "dropShadow" || type === "innerShadow";
}

function EffectRow(row: ListRow): ReactNode {
  const { item: effect, onChange } = row;
  const shadow = isShadow(effect.type);
  const field = (key: string, label: string, prefix: ReactNode, min = -1000): ReactNode => (
    <NumberField
      {...{ label, prefix, min }}
      max={1000}
      value={asNumber(effect[key])}
      onCommit={(value) => onChange({ [key]: value })}
    />
  );
  return (
    <div className="design-row list-row" data-hidden={effect.hidden === true || undefined}>
      <Flyout
        title={shadow ? "Shadow settings" : "Blur settings"}
        trigger={<IconButton icon={shadow ? Sun : Droplet} label="Effect settings" />}
      >
        <div className="design-form">
          {shadow && (
            <>
              <span>Position</span>
              <div className="design-pair">
                {field("x", "Shadow X", "X")}
                {field("y", "Shadow Y", "Y")}
              </div>
            </>
          )}
          <span>Blur</span>
          {field("blur", "Blur", <Droplet />, 0)}
          {shadow && (
            <>
              <span>Spread</span>
              {field("spread", "Spread", <Maximize />)}
              <span>Colour</span>
              <ColorField
                name="Shadow"
                color={asColor(effect.color, SHADOW.color)}
                onChange={(color) => onChange({ color })}
              />
            </>
          )}
        </div>
      </Flyout>
      <Select
        label="Effect type"
        options={TYPES}
        value={asString(effect.type, "Unknown")}
        onCommit={(type) => onChange({ type, ...(isShadow(type) ? !shadow && SHADOW : NO_SHADOW) })}
      />
      <RowButtons name="effect" {...row} />
    </div>
  );
}
