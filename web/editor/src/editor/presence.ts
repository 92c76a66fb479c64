import type { Peer, User } from "@artel/client";
import type { Point } from "../document/geometry";
import { asFields, asList, asNumber, asString } from "../document/values";
import type { Editor } from "./editor";

/** What another editor shares. Any client can write it, so it is checked like a property. */
export interface Whereabouts {
  page: string;
  cursor: Point | undefined;
  selection: string[];
}

/** Keeps one update well under the server's limit. */
const MOST_SELECTED = 200;
/** Each takes white text at a contrast of 4.5 or more. */
const COLORS = ["#d9381e", "#0b7f56", "#8a38f5", "#c2258c", "#a85d00", "#0a7a94", "#4f53d9", "#5c7a00"];

/** Tells the others which page and layers this tab has. Returns a function that stops it. */
export function sharePresence({ file, store, state }: Editor): () => void {
  const share = (page: string, selection: readonly string[]): void =>
    file.presence.set({ page, selection: selection.slice(0, MOST_SELECTED) });
  share(state.page, state.selection);
  return store.subscribe(({ page, selection }, before) => {
    if (page !== before.page || selection !== before.selection) share(page, selection);
  });
}

export function whereabouts({ state }: Peer): Whereabouts {
  const { x, y } = asFields(state.cursor);
  return {
    page: asString(state.page),
    cursor: typeof x === "number" ? { x: asNumber(x), y: asNumber(y) } : undefined,
    selection: asList(state.selection)
      .slice(0, MOST_SELECTED)
      .map((id) => asString(id)),
  };
}

/** The same for a person in everyone's editor. */
export function colorOf({ id }: User): string {
  const hash = [...id].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) >>> 0, 0);
  return COLORS[hash % COLORS.length] ?? "";
}
