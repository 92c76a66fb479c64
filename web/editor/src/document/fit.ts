import { measureText } from "../scene/text";
import { apply, type Box, round } from "./geometry";
import { readLayer } from "./layer";
import type { Fields } from "./values";

/** What must change for a text's box to hold its characters. Centred and right-aligned text keep their anchor. */
export function fitText(props: Fields): Partial<Box> {
  const layer = readLayer("", "", props);
  const { width, height } = measureText(props);
  const follows = props.autoWidth === true || props.autoHeight === true;
  const fitted: Partial<Box> = (follows ? height !== layer.height : height > layer.height) ? { height } : {};
  if (props.autoWidth !== true || width === layer.width) return fitted;
  const anchor = props.textAlign === "center" ? 0.5 : props.textAlign === "right" ? 1 : 0;
  const { x, y } = apply(layer.matrix, { x: (layer.width - width) * anchor, y: 0 });
  return { ...fitted, width, ...(x !== layer.x && { x: round(x) }), ...(y !== layer.y && { y: round(y) }) };
}
