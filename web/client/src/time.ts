// Waiting that can be called off, and that leaves no timer behind to keep a Node process alive.

import { ArtelError } from "./error.js";

export type Timer = ReturnType<typeof setTimeout>;

/** Settles as `promise` does, or rejects when `signal` aborts. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

export async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  let timer: Timer | undefined;
  try {
    await abortable(new Promise((resolve) => (timer = setTimeout(resolve, ms))), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs `task`, and aborts it with `outer` or when `ms` pass without a call of `progress`. */
export async function within<T>(
  ms: number,
  outer: AbortSignal | undefined,
  task: (signal: AbortSignal, progress: () => void) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  let timer: Timer | undefined;
  const progress = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => controller.abort(new ArtelError("timeout", `No answer came in ${ms} ms`)), ms);
  };
  progress();
  try {
    return await abortable(abortable(task(controller.signal, progress), controller.signal), outer);
  } catch (error) {
    controller.abort(error);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export interface Deferred<T> {
  readonly promise: Promise<T>;
  resolve(value: T): void;
  reject(error: unknown): void;
}

export function deferred<T>(): Deferred<T> {
  let settlers!: Omit<Deferred<T>, "promise">;
  const promise = new Promise<T>((resolve, reject) => {
    settlers = { resolve, reject };
  });
  return { promise, ...settlers };
}
