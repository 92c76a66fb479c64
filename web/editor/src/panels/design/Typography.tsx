import type { PropsInput } from "@artel/client";
import {
  AlignVerticalJustifyCenter,
  ArrowDownToLine,
  ArrowUpToLine,
  TextAlignCenter,
  TextAlignEnd,
  TextAlignJustify,
  TextAlignStart,
} from "lucide-react";
import type { ReactNode } from "react";
import { setText } from "../../actions/style";
import { StyledSection } from "../../components/StyledSection";
import { familyOf, readTypography } from "../../document/text";
import type { Fields } from "../../document/values";
import { useEditor } from "../../editor/context";
import { Select } from "../../ui/Field";
import { common, editEach, type SectionProps } from "./editing";
import { FontFields } from "./FontFields";
import { MissingFonts } from "./FontPicker";
import { Segments } from "./Segments";

const ALIGNS = {
  left: ["Align text left", TextAlignStart],
  center: ["Centre text", TextAlignCenter],
  right: ["Align text right", TextAlignEnd],
  justify: ["Justify text", TextAlignJustify],
} as const;
const VERTICAL_ALIGNS = {
  top: ["Text at the top", ArrowUpToLine],
  middle: ["Text in the middle", AlignVerticalJustifyCenter],
  bottom: ["Text at the bottom", ArrowDownToLine],
} as const;
const RESIZING = { autoWidth: "Auto width", autoHeight: "Auto height", fixed: "Fixed size" };

export function Typography({ layers }: SectionProps): ReactNode {
  const editor = useEditor();
  const texts = layers.map(({ props }) => props);
  const write = (change: (now: Fields) => PropsInput, to = layers): void =>
    editEach(editor, to, (tx, layer) => setText(tx, layer, change(layer.props)));
  const footer = (
    <>
      <div className="design-grid">
        <Segments
          options={ALIGNS}
          value={common(texts, (props) => readTypography(props).textAlign)}
          onCommit={(textAlign) => write(() => ({ textAlign }))}
        />
        <Segments
          options={VERTICAL_ALIGNS}
          value={common(texts, (props) => readTypography(props).verticalAlign)}
          onCommit={(verticalAlign) => write(() => ({ verticalAlign }))}
        />
      </div>
      <div className="design-row">
        <Select
          label="Resizing"
          options={RESIZING}
          value={common(
            texts,
            (props) => ["autoWidth", "autoHeight"].find((key) => props[key] === true) ?? "fixed",
          )}
          onCommit={(mode) =>
            write(() => ({
              autoWidth: mode === "autoWidth" || undefined,
              autoHeight: mode === "autoHeight" || undefined,
            }))
          }
        />
      </div>
      <MissingFonts
        families={texts.map(familyOf)}
        onReplace={(missing, fontFamily) =>
          write(
            () => ({ fontFamily }),
            layers.filter(({ props }) => familyOf(props) === missing),
          )
        }
      />
    </>
  );
  return (
    <StyledSection title="Typography" link="textStyle" layers={layers} footer={footer}>
      <FontFields texts={texts} write={write} />
    </StyledSection>
  );
}
