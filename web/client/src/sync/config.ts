export interface ClientConfig {
  /** Edits join a batch up to this weight, which is about its size in bytes. */
  readonly batchWeight: number;
  /** The most that is sent and not yet saved. One batch may always go. */
  readonly windowBatches: number;
  readonly windowWeight: number;
  readonly sendIntervalMs: number;
  readonly undoSteps: number;
  /** Entries that may wait behind a download. Past this the client connects again. */
  readonly waitingEntries: number;
  /** A file that is smaller than this, before compression, is loaded whole. */
  readonly wholeBytes: number;
  /** A page that is larger than this, before compression, is shown while it arrives. */
  readonly previewBytes: number;
}

export const DEFAULT_CONFIG: ClientConfig = {
  batchWeight: 128 << 10,
  windowBatches: 64,
  windowWeight: 1 << 20,
  sendIntervalMs: 50,
  undoSteps: 200,
  waitingEntries: 100_000,
  wholeBytes: 4 << 20,
  previewBytes: 8 << 20,
};
