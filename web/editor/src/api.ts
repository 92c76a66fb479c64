import { type Api, createApi, type Live, type LiveQuery, type LiveState } from "@artel/client/api";
import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import { afterFirstView } from "./headStart";

/** As whoever is signed in. All live queries of the tab share its one stream. */
export const api: Api = createApi();

export interface LiveResult<T> extends LiveState<T> {
  refresh(): Promise<void>;
}

const LOADING: LiveState<never> = { status: "loading", value: undefined, error: undefined };

/** Follows a live query, unless it is `undefined`. `key` names whatever else `load` depends on. */
export function useLive<T>(
  query: LiveQuery | undefined,
  load: (signal: AbortSignal) => Promise<T>,
  key = "",
): LiveResult<T> {
  const [latest, setLatest] = useState<{ query: LiveQuery; key: string; state: LiveState<T> }>();
  const live = useRef<Live<T>>(undefined);
  const loadNow = useEffectEvent(load);
  useEffect(() => {
    if (!query) return;
    return startSoon(() => {
      const started = api.live(
        query,
        (signal) => loadNow(signal),
        (state) => setLatest({ query, key, state }),
      );
      live.current = started;
      return () => started.stop();
    });
  }, [query, key]);
  const refresh = useCallback(async () => live.current?.refresh(), []);
  return { ...(latest && latest.query === query && latest.key === key ? latest.state : LOADING), refresh };
}

/** An effect that gives way to a file's first view. */
export function startSoon(start: () => () => void): () => void {
  let isWanted = true;
  let stop: (() => void) | undefined;
  void afterFirstView().then(() => {
    if (isWanted) stop = start();
  });
  return () => {
    isWanted = false;
    stop?.();
  };
}

/** The first `count` items, and whether there are more. */
export async function take<T>(
  items: AsyncIterable<T>,
  count: number,
): Promise<{ items: T[]; more: boolean }> {
  const taken: T[] = [];
  for await (const item of items) {
    if (taken.length === count) return { items: taken, more: true };
    taken.push(item);
  }
  return { items: taken, more: false };
}

export function byName<T extends { name: string }>(a: T, b: T): number {
  return a.name.localeCompare(b.name);
}
