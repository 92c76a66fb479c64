import { asChoice, asFields, asNumber, asString, type Fields } from "./values";

export const TEXT_ALIGNS = ["left", "center", "right", "justify"] as const;

/** Lengths are in pixels. The canvas and the field that edits text in place share these. */
export interface Typography {
  fontFamily: string;
  fontSize: number;
  fontWeight: number;
  italic: boolean;
  lineHeight: number;
  letterSpacing: number;
  textAlign: (typeof TEXT_ALIGNS)[number];
  verticalAlign: "top" | "middle" | "bottom";
}

export const BUNDLED_FONT = "Inter Variable";

export function readTypography(props: Fields): Typography {
  const fontSize = asNumber(props.fontSize, 12, 1, 4096);
  const length = (stored: unknown, fallback: number): number => {
    const { value, unit } = asFields(stored);
    return typeof value === "number" ? asNumber(value) * (unit === "em" ? fontSize : 1) : fallback;
  };
  const family = asString(props.fontFamily).replace(/[^\p{L}\p{N} _-]/gu, "");
  return {
    fontFamily: `${family && family !== "Inter" ? `"${family}", ` : ""}"${BUNDLED_FONT}", sans-serif`,
    fontSize,
    fontWeight: Math.round(asNumber(props.fontWeight, 400, 100, 900) / 100) * 100,
    italic: /italic|oblique/i.test(asString(props.fontStyle)),
    lineHeight: Math.max(1, length(props.lineHeight, Math.round(fontSize * 1.21))),
    letterSpacing: length(props.letterSpacing, 0),
    textAlign: asChoice(props.textAlign, TEXT_ALIGNS, "left"),
    verticalAlign: asChoice(props.verticalAlign, ["top", "middle", "bottom"], "top"),
  };
}
