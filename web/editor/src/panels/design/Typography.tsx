import type { PropsInput } from "@artel/client";
import { ALargeSmall, TextAlignCenter, TextAlignEnd, TextAlignStart, UnfoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import { setText } from "../../actions/style";
import { type Typography as Look, readTypography } from "../../document/text";
import { asString } from "../../document/values";
import { useEditor } from "../../editor/context";
import { Field, NumberField, Select } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { common, editEach, Section, type SectionProps } from "./shared";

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
const ALIGNS = { left: TextAlignStart, center: TextAlignCenter, right: TextAlignEnd };

export function Typography({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const read = <Key extends keyof Look>(key: Key): Look[Key] | undefined =>
    common(layers, ({ props }) => readTypography(props)[key]);
  const write = (props: PropsInput): void =>
    editEach(editor, layers, (tx, layer) => setText(tx, layer, props));
  return (
    <Section title="Typography">
      <div className="design-row">
        <Field
          label="Font"
          value={common(layers, ({ props }) => asString(props.fontFamily, "Inter"))}
          onCommit={(name) => name.trim() && write({ fontFamily: name.trim() })}
        />
      </div>
      <div className="design-grid">
        <Select
          label="Font weight"
          options={WEIGHTS}
          value={read("fontWeight")?.toString()}
          onCommit={(weight) =>
            write({
              fontWeight: Number(weight),
              fontStyle: `${WEIGHTS[weight]}${read("italic") ? " Italic" : ""}`,
            })
          }
        />
        <NumberField
          label="Font size"
          prefix={<ALargeSmall />}
          min={1}
          max={4096}
          value={read("fontSize")}
          onCommit={(fontSize) => write({ fontSize })}
        />
        <NumberField
          label="Line height"
          prefix={<UnfoldVertical />}
          min={1}
          value={read("lineHeight")}
          onCommit={(value) => write({ lineHeight: { value, unit: "px" } })}
        />
        <div className="segments">
          {Object.entries(ALIGNS).map(([textAlign, icon]) => (
            <IconButton
              key={textAlign}
              icon={icon}
              label={`Align ${textAlign}`}
              aria-pressed={read("textAlign") === textAlign}
              onClick={() => write({ textAlign })}
            />
          ))}
        </div>
      </div>
    </Section>
  );
}
