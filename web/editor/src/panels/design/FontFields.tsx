import type { PropsInput } from "@artel/client";
import { ALargeSmall, Italic, MoveHorizontal, MoveVertical, Strikethrough, Underline } from "lucide-react";
import type { ReactNode } from "react";
import { clamp, round } from "../../document/geometry";
import { familyOf, readTypography } from "../../document/text";
import { asChoice, asFields, asNumber, type Fields } from "../../document/values";
import { calculate } from "../../ui/calculate";
import { Field, NumberField, Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { common } from "./editing";
import { FontButton } from "./FontPicker";

const WEIGHTS: Record<string, string> = {
  100: "Thin",
  200: "Extra Light",
  300: "Light",
  400: "Regular",
  500: "Medium",
  600: "Semi Bold",
  700: "Bold",
  800: "Extra Bold",
  900: "Black",
};
const CASES = { none: "As typed", upper: "Upper case", lower: "Lower case", title: "Title case" };
const LONGEST = 10_000;

interface FontFieldsProps {
  /** The properties of each text, or of a style. */
  texts: readonly Fields[];
  write(change: (now: Fields) => PropsInput): void;
}

/** What a text style holds. */
export function FontFields({ texts, write }: FontFieldsProps): ReactNode {
  const italic = common(texts, (props) => readTypography(props).italic);
  const decoration = common(texts, (props) => props.textDecoration);
  const setFace = (face: { fontWeight?: number; italic?: boolean }): void =>
    write((now) => {
      const { fontWeight, italic } = { ...readTypography(now), ...face };
      const fontStyle = `${WEIGHTS[fontWeight]}${italic ? " Italic" : ""}`.replace("Regular ", "");
      return { fontWeight, fontStyle };
    });
  const length = (key: string, label: string, prefix: ReactNode, unset: string, min: number): ReactNode => (
    <Field
      {...{ label, prefix }}
      value={common(texts, (props) => showLength(props[key]) ?? unset)}
      step={(text, by) => {
        const now = text === "Auto" ? readTypography(texts[0] ?? {}).lineHeight : calculate(text) || 0;
        return `${round(clamp(now + by, min, LONGEST))}${text.includes("%") ? "%" : ""}`;
      }}
      onCommit={(text) => {
        const value = clamp(calculate(text), min, LONGEST);
        const stored = text.includes("%") ? { value: value / 100, unit: "em" } : { value, unit: "px" };
        if (/^\s*(auto)?\s*$/i.test(text)) write(() => ({ [key]: undefined }));
        else if (!Number.isNaN(value)) write(() => ({ [key]: stored }));
      }}
    />
  );
  return (
    <>
      <div className="design-row">
        <FontButton family={common(texts, familyOf)} onPick={(fontFamily) => write(() => ({ fontFamily }))} />
      </div>
      <div className="design-grid">
        <Select
          label="Font weight"
          options={WEIGHTS}
          value={common(texts, (props) => readTypography(props).fontWeight)?.toString()}
          onCommit={(weight) => setFace({ fontWeight: Number(weight) })}
        />
        <NumberField
          label="Font size"
          prefix={<ALargeSmall />}
          min={1}
          max={4096}
          value={common(texts, (props) => readTypography(props).fontSize)}
          onCommit={(fontSize) => write(() => ({ fontSize }))}
        />
        {length("lineHeight", "Line height", <MoveVertical />, "Auto", 1)}
        {length("letterSpacing", "Letter spacing", <MoveHorizontal />, "0%", -100)}
        <div className="segments">
          <IconButton
            icon={Italic}
            label="Italic"
            aria-pressed={italic ?? "mixed"}
            onClick={() => setFace({ italic: !italic })}
          />
          {Object.entries({ Underline, Strikethrough }).map(([label, icon]) => {
            const value = label.toLowerCase();
            return (
              <IconButton
                key={value}
                {...{ label, icon }}
                aria-pressed={decoration === value}
                onClick={() => write(() => ({ textDecoration: decoration === value ? undefined : value }))}
              />
            );
          })}
        </div>
        <Select
          label="Case"
          options={CASES}
          value={common(texts, ({ textCase }) => asChoice(textCase, Object.keys(CASES), "none"))}
          onCommit={(value) => write(() => ({ textCase: value === "none" ? undefined : value }))}
        />
      </div>
    </>
  );
}

export function showLength(stored: unknown): string | undefined {
  const { value, unit } = asFields(stored);
  if (typeof value !== "number") return undefined;
  return unit === "em" ? `${round(asNumber(value) * 100)}%` : String(round(asNumber(value)));
}
