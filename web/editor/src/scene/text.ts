import { type IFontWeight, type ITextInputData, Text } from "leafer-ui";
import type { Box, Size } from "../document/geometry";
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

/** Text may run over the edges of its layer. This is a bound that needs no layout. */
export function textBox(layer: Layer): Box {
  const { props, width, height } = layer;
  const placed = asList(asFields(props.glyphs).placed);
  if (placed.length > 0 && !stretch(layer).resized) {
    let [left, top, right, bottom] = [0, 0, width, height];
    for (const glyph of placed) {
      const [, x, y, size] = asList(glyph);
      left = Math.min(left, asNumber(x));
      top = Math.min(top, asNumber(y) - asNumber(size) * 0.7);
      right = Math.max(right, asNumber(x) + asNumber(size) / 2);
      bottom = Math.max(bottom, asNumber(y));
    }
    return { x: left, y: top, width: right - left, height: bottom - top };
  }
  const { fontSize, lineHeight, letterSpacing, textAlign, verticalAlign } = readTypography(props);
  const advance = fontSize + Math.max(0, letterSpacing);
  const lengths = asString(props.text)
    .slice(0, MOST_CHARACTERS)
    .split("\n")
    .map((line) => line.length * advance);
  const wraps = props.autoWidth !== true && width > 0;
  const lines = lengths.reduce(
    (sum, length) => sum + (wraps ? 1 + Math.floor((length * 1.5) / width) : 1),
    0,
  );
  const wider = wraps ? advance : Math.max(0, lengths.reduce((a, b) => Math.max(a, b)) - width);
  const taller = Math.max(0, lines * lineHeight - height);
  const [x, y] = [textAlign === "left" ? 0 : -wider, verticalAlign === "top" ? 0 : -taller];
  return { x, y, width: width + wider - x, height: height + taller - y };
}

/** The stored glyphs by their list of fills, or nothing if they no longer fit the layer. */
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
    const path = parsePath(asString(outlines[outline]));
    if (path.length > 0)
      paths.set(fills, appendPath(paths.get(fills) ?? [], path, { a: size, b: 0, c: 0, d: size, e, f }));
  }
  return paths;
}
