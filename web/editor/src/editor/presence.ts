import type { Peer, User } from "@artel/client";
import { useCallback, useSyncExternalStore } from "react";
import { type Box, type Point, round } from "../document/geometry";
import { asFields, asList, asNumber, asString } from "../document/values";
import { toPage } from "./camera";
import { useEditor } from "./context";
import type { Editor, EditorState } from "./editor";

/** What another editor shares. Any client can write it, so it is checked like a property. */
export interface Whereabouts {
  page: string;
  cursor: Point | undefined;
  viewport: Box | undefined;
  following: string;
  /** When they asked everyone to follow them, or 0. */
  presenting: number;
  selection: string[];
}

/** Keeps one update well under the server's limit. */
const MOST_SELECTED = 200;
/** Each takes white text at a contrast of 4.5 or more. */
const COLORS = ["#d9381e", "#0b7f56", "#8a38f5", "#c2258c", "#a85d00", "#0a7a94", "#4f53d9", "#5c7a00"];

const read = new WeakMap<Peer, Whereabouts>();

/** Tells the others what this tab shows and holds. Returns a function that stops it. */
export function sharePresence({ file, store, state }: Editor): () => void {
  const share = (now: EditorState, before?: EditorState): void => {
    const { page, selection, camera, viewport, following, presenting } = now;
    if (page !== before?.page || selection !== before.selection) {
      file.presence.set({ page, selection: selection.slice(0, MOST_SELECTED) });
    }
    if (following !== before?.following || presenting !== before?.presenting) {
      file.presence.set({ following, presenting });
    }
    if (camera !== before?.camera || viewport !== before.viewport) {
      const { x, y } = toPage(camera, { x: 0, y: 0 });
      const [width, height] = [round(viewport.width / camera.zoom), round(viewport.height / camera.zoom)];
      file.presence.set({ viewport: { x: round(x), y: round(y), width, height } });
    }
  };
  share(state);
  // A listener may itself change the state, so what was last shared is not always the state before.
  let shared = state;
  return store.subscribe(() => {
    const before = shared;
    shared = store.getState();
    share(shared, before);
  });
}

export function whereabouts(peer: Peer): Whereabouts {
  const known = read.get(peer);
  if (known) return known;
  const { state } = peer;
  const { x, y } = asFields(state.cursor);
  const view = asFields(state.viewport);
  const [width, height] = [asNumber(view.width), asNumber(view.height)];
  const found: Whereabouts = {
    page: asString(state.page),
    cursor: typeof x === "number" ? { x: asNumber(x), y: asNumber(y) } : undefined,
    viewport:
      width > 0 && height > 0 ? { x: asNumber(view.x), y: asNumber(view.y), width, height } : undefined,
    following: asString(state.following),
    presenting: asNumber(state.presenting, 0, 0, Infinity),
    selection: asList(state.selection)
      .slice(0, MOST_SELECTED)
      .map((id) => asString(id)),
  };
  read.set(peer, found);
  return found;
}

/** Renders again only when what `pick` gives changes. */
export function usePresence<T extends string | number>(pick: (peers: readonly Peer[]) => T): T {
  const { file } = useEditor();
  const subscribe = useCallback((changed: () => void) => file.on("presence", changed), [file]);
  return useSyncExternalStore(subscribe, () => pick(file.presence.others));
}

/** The same for a person in everyone's editor. */
export function colorOf({ id }: User): string {
  const hash = [...id].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) >>> 0, 0);
  return COLORS[hash % COLORS.length] ?? "";
}
