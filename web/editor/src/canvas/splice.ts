/** The stretch of one text to replace, to get another. */
export interface Splice {
  start: number;
  end: number;
  inserted: string;
}

export function difference(from: string, to: string): Splice {
  const shorter = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shorter && from[head] === to[head]) head++;
  while (head + tail < shorter && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return { start: head, end: from.length - tail, inserted: to.slice(head, to.length - tail) };
}

/** Joins two changes to `base`. Where they overlap, `mine` stands. */
export function withBoth(base: string, mine: string, theirs: string): string {
  if (mine === base) return theirs;
  const [own, other] = [difference(base, mine), difference(base, theirs)];
  if (own.start < other.end && other.start < own.end) return mine;
  const shift = own.start >= other.end ? theirs.length - base.length : 0;
  return theirs.slice(0, own.start + shift) + own.inserted + theirs.slice(own.end + shift);
}
