import { type IFontWeight, type ITextInputData, Text } from "leafer-ui";
import type { Size } from "../document/geometry";
import { type Layer, stretch } from "../document/layer";
import { readTypography } from "../document/text";
import { asChoice, asFields, asList, asNumber, asString, type Fields } from "../document/values";
import { appendPath, type PathData, parsePath } from "./paths";

/** Laying out more than this on the main thread would stall the tab. */
const MOST_CHARACTERS = 100_000;

/** Text for Leafer to lay out, with the fonts that this browser has. */
export function textStyle(props: Fields): ITextInputData {
  const { fontWeight, ...typography } = readTypography(props);
  return {
    ...typography,
    fontWeight: fontWeight as IFontWeight,
    text: asString(props.text).slice(0, MOST_CHARACTERS),
    textCase: asChoice(props.textCase, ["upper", "lower", "title"], "none"),
    textDecoration:
      props.textDecoration === "underline"
        ? "under"
        : props.textDecoration === "strikethrough"
          ? "delete"
          : "none",
    textWrap: props.autoWidth === true ? "none" : "normal",
  };
}

/** The size that text needs: on unbroken lines with `autoWidth`, else wrapped to its `width`. */
export function measureText(props: Fields): Size {
  const width = props.autoWidth === true ? undefined : asNumber(props.width, 1, 1);
  const node = new Text({ ...textStyle(props), width });
  const box = node.getBounds("box", "inner");
  const size = {
    width: width ?? Math.max(1, Math.ceil(box.width)),
    height: Math.ceil(Math.max(box.height, readTypography(props).lineHeight)),
  };
  node.destroy();
  return size;
}

/** The stored glyphs as one path for each list of fills, or nothing if they no longer fit the layer. */
export function glyphPaths(layer: Layer): Map<unknown, PathData> | undefined {
  const glyphs = asFields(layer.props.glyphs);
  const outlines = asList(glyphs.outlines);
  const placed = asList(glyphs.placed);
  if (placed.length === 0 || stretch(layer).resized) return undefined;

  const runs = asList(layer.props.textRuns)
    .map(asFields)
    .filter((run) => Array.isArray(run.fills));
  const paths = new Map<unknown, PathData>();
  for (const glyph of placed) {
    const [outline = 0, e = 0, f = 0, size = 0, character = 0] = asList(glyph).map((value) =>
      asNumber(value),
    );
    const run = runs.find(({ start, end }) => asNumber(start) <= character && character < asNumber(end));
    const fills = run ? run.fills : layer.props.fills;
    const shape = parsePath(asString(outlines[outline]));
    paths.set(fills, appendPath(paths.get(fills) ?? [], shape, { a: size, b: 0, c: 0, d: size, e, f }));
  }
  return paths;
}
