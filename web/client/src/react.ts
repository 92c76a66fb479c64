// Hooks that draw a component again when, and only when, what it read has changed.
import { useCallback, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { openFile } from "./index.js";
import type { ArtelFile, ArtelObject, FileEvents, ObjectId, OpenOptions, Peer, Props } from "./types.js";

export interface Opening<P, S> {
  /** Absent while it opens, and if that has failed. */
  readonly file?: ArtelFile<P, S>;
  readonly error?: unknown;
}

export type FileStatus = Pick<ArtelFile, (typeof STATUS_FIELDS)[number]>;

const STATUS_FIELDS = ["status", "unsaved", "problems", "role", "name", "canUndo", "canRedo"] as const;
const NOT_OPEN = {};

/** The options that are functions. */
const CALLBACKS = ["auth", "fetch", "decompress"] as const;

/** Opens the file, and closes it on unmounting or when an option changes. A new function is no change. */
export function useFile<P extends object = Props, S extends object = Props>(
  options: Omit<OpenOptions, "signal">,
): Opening<P, S> {
  // JSON leaves the functions out, so it is told which of them there are.
  const wanted = JSON.stringify([options, CALLBACKS.filter((name) => options[name])]);
  const [opened, setOpened] = useState<Opening<P, S> & { wanted: string }>();
  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });
  useEffect(() => {
    const first = latest.current;
    const { auth, fetch } = first;
    const leaving = new AbortController();
    const { signal } = leaving;
    const opening = openFile<P, S>({
      ...first,
      signal,
      auth: auth && (() => (latest.current.auth ?? auth)()),
      fetch: fetch && ((url, init) => (latest.current.fetch ?? fetch)(url, init)),
    });
    opening.then(
      (file) => signal.aborted || setOpened({ wanted, file }),
      (error: unknown) => signal.aborted || setOpened({ wanted, error }),
    );
    return () => {
      leaving.abort();
      setOpened(undefined);
      opening.then((file) => file.close()).catch(() => undefined);
    };
  }, [wanted]);
  return opened?.wanted === wanted ? opened : NOT_OPEN;
}

export function useObject<P, S>(file: ArtelFile<P, S>, id: ObjectId): ArtelObject<P> | undefined {
  const subscribe = useCallback((notify: () => void) => watchObject(file, id, notify), [file, id]);
  return useSyncExternalStore(subscribe, () => file.get(id));
}

/** Back to front. */
export function useChildren<P, S>(file: ArtelFile<P, S>, id: ObjectId): readonly ObjectId[] {
  const subscribe = useCallback(
    (notify: () => void) =>
      file.on("change", ({ created, moved, deleted }) => {
        if (created.length + moved.length + deleted.length > 0) notify();
      }),
    [file],
  );
  return useSyncExternalStore(subscribe, () => file.children(id));
}

export function usePages<P, S>(file: ArtelFile<P, S>): readonly ArtelObject[] {
  return useAfter(file, "change", () => file.pages);
}

export function useOthers<P, S>(file: ArtelFile<P, S>): readonly Peer<S>[] {
  return useAfter(file, "presence", () => file.presence.others);
}

export function useStatus<P, S>(file: ArtelFile<P, S>): FileStatus {
  const last = useRef<FileStatus>(undefined);
  return useAfter(file, "status", () => {
    if (last.current && STATUS_FIELDS.every((field) => last.current?.[field] === file[field]))
      return last.current;
    last.current = Object.fromEntries(STATUS_FIELDS.map((field) => [field, file[field]])) as FileStatus;
    return last.current;
  });
}

function useAfter<P, S, T>(file: ArtelFile<P, S>, event: keyof FileEvents, read: () => T): T {
  const subscribe = useCallback((notify: () => void) => file.on(event, notify), [file, event]);
  return useSyncExternalStore(subscribe, read);
}

/** By id, so that a change costs the same however many objects are shown. */
const watchers = new WeakMap<object, Map<ObjectId, Set<() => void>>>();

function watchObject<P, S>(file: ArtelFile<P, S>, id: ObjectId, notify: () => void): () => void {
  const byId = watchers.get(file) ?? new Map<ObjectId, Set<() => void>>();
  if (!watchers.has(file)) {
    watchers.set(file, byId);
    file.on("change", ({ created, changed, moved, deleted }) => {
      for (const id of [created, changed, moved, deleted].flat())
        for (const each of byId.get(id) ?? []) each();
    });
  }
  const ofObject = byId.get(id) ?? new Set();
  byId.set(id, ofObject.add(notify));
  return () => {
    ofObject.delete(notify);
    if (ofObject.size === 0) byId.delete(id);
  };
}
