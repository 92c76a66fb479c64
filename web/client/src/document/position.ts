// A position is a fraction between 0 and 1 whose base-95 digits are the printable ASCII characters, so
// positions compare as strings. It never ends in the zero digit, which leaves room before any of them.

const ZERO = " ";
const MIDDLE = "O";
const TOP = "~";

/** The widest counter that appending or prepending uses: about 850,000 steps for each added byte. */
const COUNTER_DIGITS = 3;

export function isPosition(text: string): boolean {
  return /^[ -~]*[!-~]$/.test(text);
}

/** A position above `low` and below `high`, where `undefined` is the open end. */
export function between(low: string | undefined, high: string | undefined): string {
  if (high === undefined) return after(low ?? "");
  if (low === undefined) return before(high);
  let shared = 0;
  while (shared < low.length && low[shared] === high[shared]) shared++;
  if (shared === low.length) return low + before(high.slice(shared));
  const [a, b] = [low.charCodeAt(shared), high.charCodeAt(shared)];
  if (b > a + 1) return low.slice(0, shared) + String.fromCharCode((a + b) >> 1);
  return low.slice(0, shared + 1) + after(low.slice(shared + 1));
}

function after(digits: string): string {
  if (digits === "") return MIDDLE;
  const next = count(digits, 1, TOP, ZERO);
  return next.endsWith(ZERO) ? `${next.slice(0, -1)}!` : next;
}

function before(digits: string): string {
  const next = count(digits, -1, ZERO, TOP);
  return next.endsWith(ZERO) ? next + TOP : next;
}

/**
 * Halving the gap to the end would add a byte every few appends. Instead, the digits after the leading
 * `edge` digits are a counter, which widens each time it runs into that edge.
 */
function count(digits: string, step: 1 | -1, edge: string, wrapped: string): string {
  let leading = 0;
  while (digits[leading] === edge) leading++;
  const width = leading + Math.min(leading + 1, COUNTER_DIGITS);
  const counter = digits.slice(0, width).padEnd(width, ZERO);
  let last = width - 1;
  while (counter[last] === edge) last--;
  const stepped =
    last < 0 ? "" : counter.slice(0, last) + String.fromCharCode(counter.charCodeAt(last) + step);
  return stepped.padEnd(width, wrapped);
}
