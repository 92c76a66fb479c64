import type { Schemas } from "@artel/client/api";
import { CircleCheck, RotateCcw, X } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { api } from "../api";
import { useEditor } from "../editor/context";
import { askIfSure } from "../ui/dialogs";
import { Menu } from "../ui/Menu";
import { attempt, notify } from "../ui/Notices";
import { Face, PersonName } from "../ui/Person";
import { When } from "../ui/When";
import { Composer } from "./Composer";
import { Body } from "./mentions";
import { type Anchor, commentsOf, type Thread, useCanComment, useComments } from "./state";

export function NewThread({ anchor }: { anchor: Anchor }): ReactNode {
  const editor = useEditor();
  const store = commentsOf(editor);
  return (
    <Composer
      slot="new"
      label="Add a comment"
      onSend={async (comment) => {
        const { id } = await api.post("/files/{id}/threads", {
          id: editor.file.id,
          body: { ...comment, anchor },
        });
        await store.getState().refresh();
        if (store.getState().open === anchor) store.setState({ open: id });
      }}
    />
  );
}

export function ThreadView({ thread }: { thread: Thread }): ReactNode {
  const editor = useEditor();
  const { id, user } = editor.file;
  const { resolved, comments } = thread;
  const canComment = useCanComment();
  const moderator = useComments((state) => state.moderator);
  const refresh = useComments((state) => state.refresh);
  const list = useRef<HTMLUListElement>(null);
  const count = comments.length;
  useEffect(() => {
    list.current?.children[count - 1]?.scrollIntoView({ block: "nearest" });
  }, [count]);

  const ids = { id, thread: thread.id };
  const resolve = (): Promise<void> =>
    attempt("The thread was not changed.", async () => {
      await api.patch("/files/{id}/threads/{thread}", { ...ids, body: { resolved: !resolved } });
      await refresh();
      if (!resolved)
        commentsOf(editor).setState(({ open }) => ({ open: open === thread.id ? undefined : open }));
    });
  const copyLink = async (): Promise<void> => {
    const url = `${location.origin}/files/${id}?thread=${thread.id}`;
    await navigator.clipboard.writeText(url);
    notify("The link was copied.");
  };
  const remove = (): void =>
    askIfSure("Delete this thread?", "Delete", "All its comments go with it.", () =>
      api.delete("/files/{id}/threads/{thread}", ids),
    );
  const deletable = canComment && (moderator || comments.every(({ author }) => author.id === user.id));
  const items = [
    "clipboard" in navigator && {
      label: "Copy link",
      run: () => attempt("The link was not copied.", copyLink),
    },
    deletable && { label: "Delete thread…", run: remove },
  ];
  return (
    <>
      <header>
        <h2>{resolved ? "Resolved" : "Comment"}</h2>
        <Menu label="Thread actions" items={items} />
        {canComment && (
          <button
            type="button"
            className="icon-button"
            aria-label={resolved ? "Reopen" : "Resolve"}
            title={resolved ? "Reopen" : "Resolve"}
            onClick={resolve}
          >
            {resolved ? <RotateCcw /> : <CircleCheck />}
          </button>
        )}
        <Popover.Close className="icon-button" aria-label="Close">
          <X />
        </Popover.Close>
      </header>
      <ul ref={list} className="comments" aria-label="Comments" aria-live="polite">
        {comments.map((comment) => (
          <CommentView key={comment.id} thread={thread.id} comment={comment} />
        ))}
      </ul>
      {canComment && (
        <Composer
          slot={thread.id}
          label="Reply"
          onSend={async (body) => {
            await api.post("/files/{id}/threads/{thread}/comments", { ...ids, body });
            await refresh();
          }}
        />
      )}
    </>
  );
}

function CommentView({ thread, comment }: { thread: string; comment: Schemas["Comment"] }): ReactNode {
  const { id, user } = useEditor().file;
  const { author, body, mentions, createdAt, editedAt } = comment;
  const canComment = useCanComment();
  const moderator = useComments((state) => state.moderator);
  const refresh = useComments((state) => state.refresh);
  const mentioned = useComments((state) => state.people).filter((person) => mentions.includes(person.id));
  const [editing, setEditing] = useState(false);

  const ids = { id, thread, comment: comment.id };
  const mine = author.id === user.id;
  const remove = (): void =>
    askIfSure("Delete this comment?", "Delete", "This cannot be undone.", () =>
      api.delete("/files/{id}/threads/{thread}/comments/{comment}", ids),
    );
  const items = [
    canComment && mine && { label: "Edit", run: () => setEditing(true) },
    canComment && (mine || moderator) && { label: "Delete…", run: remove },
  ];
  return (
    <li>
      <div className="byline">
        <Face user={author} />
        <PersonName user={author} />
        <small>
          <When time={createdAt} />
          {editedAt && " (edited)"}
        </small>
        <Menu label="Comment actions" items={items} />
      </div>
      {editing && canComment ? (
        <Composer
          slot={`edit ${comment.id}`}
          label="Edit the comment"
          initial={{ body, picked: mentioned }}
          onCancel={() => setEditing(false)}
          onSend={async (changed) => {
            await api.put("/files/{id}/threads/{thread}/comments/{comment}", { ...ids, body: changed });
            await refresh();
            setEditing(false);
          }}
        />
      ) : (
        <Body body={body} mentioned={mentioned} />
      )}
    </li>
  );
}
