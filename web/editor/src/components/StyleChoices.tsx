import { Sun } from "lucide-react";
import type { ReactNode } from "react";
import type { Layer } from "../document/layer";
import { readTypography } from "../document/text";
import { asFields, asList } from "../document/values";
import { swatchStyle } from "../panels/design/ColorField";
import { showLength } from "../panels/design/FontFields";
import { paintImage } from "../panels/design/PaintList";
import { styleTypeOf } from "./styles";

/** An imported file may have thousands, and the search finds the rest. */
const MOST_LISTED = 100;

export function StyleIcon({ style }: { style: Layer }): ReactNode {
  const type = styleTypeOf(style);
  if (type === "effect") return <Sun />;
  if (type === "fill")
    return (
      <i
        className="swatch round"
        style={swatchStyle(paintImage(asFields(asList(style.props.fills).at(-1))))}
      />
    );
  const { fontFamily, fontWeight, italic } = readTypography(style.props);
  return (
    <b
      className="text-sample"
      aria-hidden
      style={{ fontFamily, fontWeight, fontStyle: italic ? "italic" : "normal" }}
    >
      Ag
    </b>
  );
}

interface StyleChoicesProps {
  styles: readonly Layer[];
  current?: string;
  onPick(style: Layer): void;
}

export function StyleChoices({ styles, current, onPick }: StyleChoicesProps): ReactNode {
  const listed = styles
    .toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
    .slice(0, MOST_LISTED);
  return (
    <>
      {listed.map((style) => (
        <button
          key={style.id}
          type="button"
          className="choice"
          aria-pressed={current === undefined ? undefined : style.id === current}
          onClick={() => onPick(style)}
        >
          <StyleIcon style={style} />
          <span>{style.name}</span>
          {styleTypeOf(style) === "text" && (
            <small>
              {readTypography(style.props).fontSize}/{showLength(style.props.lineHeight) ?? "Auto"}
            </small>
          )}
        </button>
      ))}
      {styles.length > listed.length && (
        <p className="hint">Search to find {styles.length - listed.length} more.</p>
      )}
    </>
  );
}
