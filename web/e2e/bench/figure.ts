/** In milliseconds. */
export interface Timing {
  /** By the clock. Goals are for this. */
  ms: number;
  /** The main thread's processor time, which other work on the machine hardly changes. */
  cpu?: number;
}

/** Takes one row of the table, unless it was not asked for. */
export type Measure = (name: string, goal: number, time: () => Promise<Timing>) => Promise<void>;
