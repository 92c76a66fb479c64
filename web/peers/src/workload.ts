// The seeded design file, and the streams of edits and cursors. Every system gets the same.
import type { Value } from "../../client/src/index";

const PAGE_NODES = 5000;

export type Fields = Record<string, Value>;

export interface DesignNode {
  id: string;
  /** Empty for a page. */
  parent: string;
  pos: string;
  props: Fields;
}

/** The page itself comes first, and parents come before their children. */
export type Page = DesignNode[];

export interface Point {
  x: number;
  y: number;
}

export interface Move extends Point {
  page: number;
  id: string;
  parent: string;
}

/** Mulberry32. */
class Random {
  constructor(private state: number) {}

  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  /** Early entries are more common. */
  pick<T>(list: readonly T[]): T {
    return list[Math.floor(this.next() ** 2 * list.length)] as T;
  }

  coordinate(limit: number): number {
    return this.chance(0.7) ? this.below(limit) : this.below(limit * 100) / 100;
  }
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

function designer(random: Random): (type: string) => Fields {
  const syllable = (): string => "tnsrldmcpbgfvk".charAt(random.below(14)) + "eaoiu".charAt(random.below(5));
  const words = times(2000, () => times(1 + random.below(4), syllable).join(""));
  const phrase = (most: number): string => times(1 + random.below(most), () => random.pick(words)).join(" ");
  const channel = (): number => Math.round((random.below(256) / 255) * 1e4) / 1e4;
  const color = (): Fields => ({ r: channel(), g: channel(), b: channel() });
  const palette = times(64, color);
  const paint = (): Fields => ({
    type: "SOLID",
    color: random.chance(0.9) ? { ...random.pick(palette) } : color(),
    opacity: random.pick([1, 1, 1, 0.8, 0.5]),
  });
  return (type) => ({
    type,
    name: random.chance(0.5) ? `${type[0]}${type.slice(1).toLowerCase()} ${random.below(3000)}` : phrase(3),
    x: random.coordinate(2000),
    y: random.coordinate(2000),
    width: 1 + random.coordinate(800),
    height: 1 + random.coordinate(600),
    rotation: random.chance(0.9) ? 0 : random.coordinate(360),
    opacity: random.chance(0.85) ? 1 : random.below(100) / 100,
    visible: random.chance(0.97),
    blendMode: random.chance(0.95) ? "NORMAL" : "MULTIPLY",
    fills: random.chance(0.9) ? [paint()] : [paint(), paint()],
    strokes: random.chance(0.7) ? [] : [paint()],
    strokeWeight: random.pick([1, 2, 0.5, 4]),
    cornerRadius: random.pick([0, 4, 8, 12, 16, 24]),
    ...(type === "TEXT" && { text: phrase(12) }),
  });
}

/** Pages of 5,000 nodes, with a frame for every 100 and nested groups inside. */
export function design(count: number): Page[] {
  const random = new Random(1);
  const propsOf = designer(random);
  const digit = (value: number): string => String.fromCharCode(33 + value);
  const childCounts = new Map<string, number>();
  let [serial, session] = [0, 1];
  const create = (type: string, parent: string): DesignNode => {
    if (random.chance(0.005)) session = 1 + random.below(2000);
    const index = childCounts.get(parent) ?? 0;
    childCounts.set(parent, index + 1);
    const props = propsOf(type);
    const tail = random.chance(0.2) ? digit(random.below(94)) : "";
    const pos = digit(Math.floor(index / 94)) + digit(index % 94) + tail;
    return { id: `${session}:${++serial}`, parent, pos, props };
  };
  return times(Math.ceil(count / PAGE_NODES), (number) => {
    const top = create("PAGE", "");
    const page = [top];
    let containers: string[] = [];
    while (page.length < Math.min(count - number * PAGE_NODES, PAGE_NODES)) {
      if (page.length % 100 === 1) {
        const frame = create("FRAME", top.id);
        containers = [frame.id];
        page.push(frame);
        continue;
      }
      const others = (): string => random.pick(["RECTANGLE", "VECTOR", "INSTANCE", "ELLIPSE"]);
      const type = random.chance(0.25) ? "TEXT" : random.chance(0.25) ? "GROUP" : others();
      const child = create(type, containers[random.below(containers.length)] as string);
      page.push(child);
      if (type === "GROUP") containers.push(child.id);
    }
    return page;
  });
}

/** Up to four authors move different nodes. No two moves share an `x`, so it names the move. */
export function moves(pages: readonly Page[], count: number, author = 0, authors = 1): Move[] {
  const random = new Random(100 + author);
  const nodes = pages
    .flatMap((nodes, page) => nodes.slice(1).map(({ id, parent }) => ({ page, id, parent })))
    .filter((_, index) => index % authors === author);
  return times(count, (index) => ({
    ...(nodes[random.below(nodes.length)] as Omit<Move, "x" | "y">),
    x: (200_001 + (((index * 7919) % 100_003) * 4 + author) * 2) / 100,
    y: random.coordinate(2000),
  }));
}

export function cursors(client: number, count: number): Point[] {
  const random = new Random(1000 + client);
  return times(count, () => ({ x: random.below(4000), y: random.below(4000) }));
}

/** It touches every leaf and does not depend on their order, so it shows that the right data was read. */
export function checksum(value: unknown): number {
  if (typeof value === "number") return Math.round(value * 1e4);
  if (typeof value === "string") return value.length;
  if (typeof value === "boolean") return Number(value);
  let sum = 0;
  for (const key in value as Fields) sum += checksum((value as Fields)[key]);
  return sum;
}

/** For a system that has no tree of its own. */
export function flat({ parent, pos, props }: DesignNode): Fields {
  return { parent, pos, ...props };
}
