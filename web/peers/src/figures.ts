import { ARTEL } from "./systems";

/** Less is better in all of them. `goal` is how many times less than the best peer Artel is to need. */
export const FIGURES = {
  cpu_per_change: { label: "Server CPU per change", unit: "µs", goal: 4 },
  review_cpu: { label: "Server CPU in a review of 200", unit: "%", goal: 4 },
  idle_socket_memory: { label: "Memory per idle socket", unit: "KiB", goal: 2 },
  first_page_time: { label: "Cold open of 100,000 objects", unit: "ms", goal: 20 },
  open_file_memory: { label: "Server memory then", unit: "MiB", goal: 5 },
  stored_bytes: { label: "That file, stored", unit: "bytes", goal: 1 },
  sdk_apply_time: { label: "SDK time per remote change", unit: "µs", goal: 5 },
} as const;

export type Figure = keyof typeof FIGURES;

export interface Outcome {
  figures: Partial<Record<Figure, number>>;
  /** It did not keep up with the load, so its figures are not those of the whole work. */
  saturated?: boolean;
  details?: Record<string, number>;
}

export interface Comparison {
  artel: number | null;
  peer: number | null;
  peer_name: string | null;
}

export type Trial = Outcome & { system: string };

/** The best peer is the best of those that kept up, if any did. */
export function compare(trials: readonly Trial[]): [Figure, Comparison][] {
  return (Object.keys(FIGURES) as Figure[]).map((figure) => {
    const ranked = trials
      .flatMap(({ system, figures, saturated = false }) => {
        const value = figures[figure];
        return value === undefined || !Number.isFinite(value) ? [] : { system, value, saturated };
      })
      .sort((a, b) => Number(a.saturated) - Number(b.saturated) || a.value - b.value);
    const artel = ranked.find(({ system, saturated }) => system === ARTEL && !saturated);
    const peer = ranked.find(({ system }) => system !== ARTEL);
    return [
      figure,
      { artel: artel?.value ?? null, peer: peer?.value ?? null, peer_name: peer?.system ?? null },
    ];
  });
}

export function rounded(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}
