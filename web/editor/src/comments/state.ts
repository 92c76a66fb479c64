import type { LiveState, Schemas } from "@artel/client/api";
import { createStore, type StoreApi, useStore } from "zustand";
import { useEditor, useFileState } from "../editor/context";
import type { Editor } from "../editor/editor";

export type Thread = Schemas["Thread"];
export type Anchor = Schemas["Anchor"];
export type Person = Schemas["Person"];

/** A comment as it is being written. */
export interface Writing {
  body: string;
  /** Whom the picker has put in. They count for as long as their name stays in the text. */
  picked: readonly Person[];
}

export interface CommentsState {
  threads: LiveState<Thread[]>;
  /** Everyone who can be mentioned. */
  people: readonly Person[];
  /** The user may delete other people's comments. */
  moderator: boolean;
  /** The open thread's id, or the place of one that is being started. */
  open: string | Anchor | undefined;
  showResolved: boolean;
  showPins: boolean;
  /** Unsent text, by what it is for. It outlasts its popover, which any stray click closes. */
  writings: Readonly<Record<string, Writing | undefined>>;
  /** Resolves once `threads` has all that the server had at the call. */
  refresh(): Promise<void>;
}

/** The id of the tool and of the side panel. */
export const COMMENTS = "comments";

const stores = new WeakMap<Editor, StoreApi<CommentsState>>();

export function commentsOf(editor: Editor): StoreApi<CommentsState> {
  const store =
    stores.get(editor) ??
    createStore<CommentsState>(() => ({
      threads: { status: "loading", value: undefined, error: undefined },
      people: [],
      moderator: false,
      open: undefined,
      showResolved: false,
      showPins: true,
      writings: {},
      refresh: () => Promise.resolve(),
    }));
  stores.set(editor, store);
  return store;
}

export function useComments<T>(pick: (state: CommentsState) => T): T {
  return useStore(commentsOf(useEditor()), pick);
}

export function canComment({ role, status }: Editor["file"]): boolean {
  return role !== "view" && status !== "revoked" && status !== "closed";
}

export function useCanComment(): boolean {
  return useFileState(canComment);
}
