import type { Schemas } from "@artel/client/api";
import { api } from "../../api";
import { BUNDLED_FONT, DEFAULT_FAMILY, familyOf } from "../../document/text";
import { refreshTeamFonts, useTeamFonts } from "../../scene/fonts";

const SAMPLE = "mmmWWWiiil10 @&Qg";
/** By a word of a file's name. Longer names come before those that they contain. */
const NAMED_WEIGHTS = Object.entries({
  thin: 100,
  extralight: 200,
  light: 300,
  medium: 500,
  semibold: 600,
  extrabold: 800,
  bold: 700,
  black: 900,
});
const installed = new Map<string, boolean>();

/** Browsers do not list their fonts, but text in a missing one is as wide as in each fallback. */
export function isInstalled(name: string): boolean {
  const fontFamily = familyOf({ fontFamily: name });
  let found = installed.get(fontFamily);
  if (found === undefined) {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    const width = (families: string): number | undefined => {
      if (context) context.font = `48px ${families}`;
      return context?.measureText(SAMPLE).width;
    };
    found = ["monospace", "serif"].some((generic) => width(`"${fontFamily}", ${generic}`) !== width(generic));
    installed.set(fontFamily, found);
  }
  return found;
}

/** Nothing counts as missing until the team's fonts are known. */
export function useIsMissing(): (family: string) => boolean {
  const team = useTeamFonts();
  return (family) =>
    team !== undefined && ![DEFAULT_FAMILY, BUNDLED_FONT, ...team].includes(family) && !isInstalled(family);
}

export async function uploadFont(team: string, file: File): Promise<Schemas["Font"]> {
  const named = /\.woff2?$/i.test(file.name) ? faceNamed(file.name) : {};
  const font = await api.post("/teams/{id}/fonts", { id: team, ...named, body: file });
  await refreshTeamFonts();
  return font;
}

/** The server reads no names from WOFF, so they come from one like `OpenSans-BoldItalic.woff2`. */
function faceNamed(name: string): { family: string; weight: number; italic: boolean } {
  const [stem = "", ...rest] = name.replace(/\.\w+$/, "").split("-");
  const face = rest.join("").toLowerCase();
  const weight = NAMED_WEIGHTS.find(([word]) => face.includes(word))?.[1];
  return {
    family: stem.replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, " "),
    weight: weight ?? Number(/[1-9]00/.exec(face)?.[0] ?? 400),
    italic: /italic|oblique/.test(face),
  };
}
