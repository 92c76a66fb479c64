// A variant is a component in a set, and its name gives its properties: "Size=Large, State=Hover".
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";

export type Choices = ReadonlyMap<string, string>;

/** The property of variants whose names have none. */
export const FIRST_PROPERTY = "Variant";

export function choicesOf({ name }: Layer): Choices {
  if (!name.includes("=")) return new Map([[FIRST_PROPERTY, name]]);
  const pairs = name.split(",").map((pair) => pair.split("=").map((part) => part.trim()));
  return new Map(pairs.flatMap(([property, value]) => (property && value ? [[property, value]] : [])));
}

export function variantName(choices: Iterable<readonly [string, string]>): string {
  return [...choices].map((pair) => pair.map(plain).join("=")).join(", ");
}

/** Without the characters that separate properties and values. */
export function plain(word: string): string {
  return word.replace(/\s*[=,]\s*/g, " ").trim();
}

/** The set of a variant on a page that is not loaded is unknown, so there the name has to tell. */
export function isVariant(model: Model, component: Layer): boolean {
  const parent = model.layer(component.parent);
  return parent ? parent.type === "componentSet" : component.name.includes("=");
}

/** What a component is listed as, and its instances are named. */
export function titleOf(model: Model, component: Layer): string {
  const parent = model.layer(component.parent);
  return parent?.type === "componentSet" ? parent.name : component.name;
}

/** Each property with its values, in the order of their first use. */
export function propertiesOf(variants: readonly Layer[]): Map<string, Set<string>> {
  const properties = new Map<string, Set<string>>();
  for (const [property, value] of variants.flatMap((variant) => [...choicesOf(variant)]))
    properties.set(property, (properties.get(property) ?? new Set<string>()).add(value));
  return properties;
}

/** Of the variants with this value, the one that agrees with `from` in the most other properties. */
export function closestVariant(
  variants: readonly Layer[],
  from: Layer,
  property: string,
  value: string,
): Layer | undefined {
  const now = choicesOf(from);
  const agreement = (variant: Layer): number =>
    [...choicesOf(variant)].filter(([key, choice]) => now.get(key) === choice).length;
  return variants
    .filter((variant) => choicesOf(variant).get(property) === value)
    .sort((a, b) => agreement(b) - agreement(a))[0];
}
