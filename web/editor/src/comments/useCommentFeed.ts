import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { api, byName, startSoon } from "../api";
import { useFileState } from "../editor/context";
import type { Editor } from "../editor/editor";
import { notify } from "../ui/Notices";
import { showThread } from "./anchors";
import { COMMENTS, commentsOf, useCanComment } from "./state";

/** Keeps the open file's comments up to date, and follows `?thread=` in the address. */
export function useCommentFeed(editor: Editor): void {
  const { id } = editor.file;
  const store = commentsOf(editor);
  const revoked = useFileState(({ status }) => status === "revoked");
  const canComment = useCanComment();

  useEffect(() => {
    if (revoked) {
      store.setState({ threads: { status: "denied", value: undefined, error: undefined }, open: undefined });
      return;
    }
    const live = api.live(
      `threads:${id}`,
      (signal) => api.all("/files/{id}/threads", { id, signal }),
      (threads) => store.setState({ threads }),
    );
    store.setState({ refresh: () => live.refresh() });
    return () => live.stop();
  }, [id, store, revoked]);

  useEffect(() => {
    if (!canComment) return;
    return startSoon(() => {
      const members = api.live(
        `members:${id}`,
        (signal) => api.all("/files/{id}/members", { id, signal }),
        ({ value = [] }) => store.setState({ people: value.map(({ user }) => user).sort(byName) }),
      );
      const file = api.live(
        `file:${id}`,
        (signal) => api.get("/files/{id}", { id, signal }),
        ({ value }) => store.setState({ moderator: value?.canShare ?? false }),
      );
      return () => {
        members.stop();
        file.stop();
      };
    });
  }, [id, store, canComment]);

  useEffect(
    () =>
      editor.store.subscribe(({ tool, page }, before) => {
        if (page !== before.page) store.setState({ open: undefined });
        if (tool === before.tool) return;
        if (tool === COMMENTS) editor.update({ sidePanel: COMMENTS });
        else if (before.tool === COMMENTS) editor.update({ sidePanel: undefined });
      }),
    [editor, store],
  );

  const linked = useSearchParams()[0].get("thread");
  useEffect(() => {
    if (!linked) return;
    let wanted = true;
    const follow = (): void => {
      const threads = store.getState().threads.value;
      if (!wanted || !threads) return;
      wanted = false;
      const url = new URL(location.href);
      url.searchParams.delete("thread");
      history.replaceState(history.state, "", url);
      const thread = threads.find((each) => each.id === linked);
      editor.update({ sidePanel: COMMENTS });
      if (thread) void showThread(editor, thread);
      else notify("That comment has been deleted.");
    };
    // The inbox may have heard of the thread before this list has.
    let stopWaiting: (() => void) | undefined;
    void store
      .getState()
      .refresh()
      .then(() => {
        follow();
        if (wanted) stopWaiting = store.subscribe(follow);
      });
    return () => {
      wanted = false;
      stopWaiting?.();
    };
  }, [editor, store, linked]);
}
