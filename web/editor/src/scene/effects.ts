import type { Layer } from "../document/layer";
import { asColor, asFields, asList, asNumber } from "../document/values";

export interface Shadow {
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
}

const WIDEST_BLUR = 1000;
/** Each effect costs a pass over the canvas. */
const MOST_EFFECTS = 16;

export function readEffects(layer: Layer): Effects {
  const effects: Effects = { shadows: [], innerShadows: [], blur: 0 };
  for (const effect of asList(layer.props.effects).slice(0, MOST_EFFECTS).map(asFields)) {
    if (effect.hidden === true) continue;
    const blur = asNumber(effect.blur, 0, 0, WIDEST_BLUR);
    const shadow: Shadow = {
      x: asNumber(effect.x),
      y: asNumber(effect.y),
      spread: asNumber(effect.spread),
      color: asColor(effect.color, "#00000040"),
      blur,
    };
    if (effect.type === "dropShadow") effects.shadows.push(shadow);
    else if (effect.type === "innerShadow") effects.innerShadows.push(shadow);
    else if (effect.type === "blur") effects.blur = blur;
  }
  return effects;
}

/** How far the shadows and the blur go beyond what causes them. */
export function effectsReach({ shadows, blur }: Effects): number {
  const reaches = shadows.map(
    (each) => Math.hypot(each.x, each.y) + each.blur * 1.5 + Math.max(0, each.spread),
  );
  return blur * 1.5 + Math.max(0, ...reaches);
}
