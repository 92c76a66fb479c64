import type { IShadowEffect } from "leafer-ui";
import type { Layer } from "../document/layer";
import { asColor, asFields, asList, asNumber } from "../document/values";
import { blendMode } from "./paints";

export interface Shadow extends IShadowEffect {
  x: number;
  y: number;
  blur: number;
  color: string;
  spread: number;
}

export interface Effects {
  shadows: Shadow[];
  innerShadows: Shadow[];
  blur: number;
  backgroundBlur: number;
}

const WIDEST_BLUR = 1000;
/** Each effect costs a pass over the canvas. */
const MOST_EFFECTS = 16;

/** Leaves out the effects that come to less than a pixel at this scale. */
export function readEffects(layer: Layer, scale: number): Effects {
  const effects: Effects = { shadows: [], innerShadows: [], blur: 0, backgroundBlur: 0 };
  for (const effect of asList(layer.props.effects).slice(0, MOST_EFFECTS).map(asFields)) {
    const blur = asNumber(effect.blur, 0, 0, WIDEST_BLUR);
    const [x, y, spread] = [asNumber(effect.x), asNumber(effect.y), asNumber(effect.spread)];
    if (effect.hidden === true || !((Math.hypot(x, y) + blur + Math.abs(spread)) * scale >= 0.75)) continue;
    const color = asColor(effect.color, "#00000040");
    const shadow: Shadow = { x, y, blur, spread, color, blendMode: blendMode(effect.blendMode) };
    if (effect.type === "dropShadow") effects.shadows.push({ ...shadow, box: effect.showBehind !== true });
    else if (effect.type === "innerShadow") effects.innerShadows.push(shadow);
    else if (effect.type === "blur" || effect.type === "backgroundBlur") effects[effect.type] = blur;
  }
  return effects;
}

/** How far the shadows and the blur go beyond what causes them. */
export function effectsReach({ shadows, blur }: Pick<Effects, "shadows" | "blur">): number {
  const reaches = shadows.map(
    (each) => Math.hypot(each.x, each.y) + each.blur * 1.5 + Math.max(0, each.spread),
  );
  return blur * 1.5 + Math.max(0, ...reaches);
}
