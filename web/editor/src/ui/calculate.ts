const LONGEST = 200;

/** Reads a number or a sum such as `(390 - 48) / 2`, and ignores a unit after it. NaN if it is neither. */
export function calculate(text: string): number {
  const bare = text
    .slice(0, LONGEST)
    .replaceAll(",", ".")
    .replace(/\s*(px|%|°)\s*/gi, " ");
  const tokens: string[] = bare.match(/\d+\.?\d*|\.\d+|\S/g) ?? [];
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const factor = (): number => {
    if (take("-")) return -factor();
    if (take("+")) return factor();
    if (!take("(")) return Number(tokens.shift());
    const inside = sum();
    return take(")") ? inside : Number.NaN;
  };
  const product = (): number => {
    let value = factor();
    while (tokens[0] === "*" || tokens[0] === "/")
      value = tokens.shift() === "*" ? value * factor() : value / factor();
    return value;
  };
  const sum = (): number => {
    let value = product();
    while (tokens[0] === "+" || tokens[0] === "-") value += tokens.shift() === "+" ? product() : -product();
    return value;
  };
  const value = sum();
  return tokens.length === 0 && Number.isFinite(value) ? value : Number.NaN;
}
