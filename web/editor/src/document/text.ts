import { asChoice, asFields, asNumber, asString, type Fields } from "./values";

const TEXT_ALIGNS = ["left", "center", "right", "justify"] as const;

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

/** What files call the bundled font. */
export const DEFAULT_FAMILY = "Inter";
const LONGEST_FAMILY = 200;

/** Safe to put in quotes in CSS. */
export function familyOf(props: Fields): string {
  const family = asString(props.fontFamily).slice(0, LONGEST_FAMILY);
  return family.replace(/["\\\p{C}]/gu, "") || DEFAULT_FAMILY;
}

export function readTypography(props: Fields): Typography {
  const fontSize = asNumber(props.fontSize, 12, 1, 4096);
  const length = (stored: unknown, fallback: number): number => {
    const { value, unit } = asFields(stored);
    return typeof value === "number" ? asNumber(value) * (unit === "em" ? fontSize : 1) : fallback;
  };
  const family = familyOf(props);
  return {
    fontFamily: `${family !== DEFAULT_FAMILY ? `"${family}", ` : ""}"${BUNDLED_FONT}", sans-serif`,
    fontSize,
    fontWeight: Math.round(asNumber(props.fontWeight, 400, 100, 900) / 100) * 100,
    italic: /italic|oblique/i.test(asString(props.fontStyle)),
    lineHeight: Math.max(1, length(props.lineHeight, Math.round(fontSize * 1.21))),
    letterSpacing: length(props.letterSpacing, 0),
    textAlign: asChoice(props.textAlign, TEXT_ALIGNS, "left"),
    verticalAlign: asChoice(props.verticalAlign, ["top", "middle", "bottom"], "top"),
  };
}
