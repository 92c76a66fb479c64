import type { Model } from "../document/model";
import { capitalised } from "../letters";

/** "Rectangle 3", one past the highest such name among the children of `parent`. */
export function freshName(model: Model, parent: string, type: string): string {
  const stem = `${capitalised(type)} `;
  const highest = model
    .children(parent)
    .reduce(
      (most, { name }) => Math.max(most, (name.startsWith(stem) && Number(name.slice(stem.length))) || 0),
      0,
    );
  return stem + (highest + 1);
}
