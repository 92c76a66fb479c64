import { MessageCirclePlus } from "lucide-react";
import type { ReactNode } from "react";
import { useEditor, useEditorState, useLayer } from "../editor/context";
import { IconButton } from "../ui/IconButton";
import { LiveNote } from "../ui/LiveNote";
import { Face, PersonName } from "../ui/Person";
import { When } from "../ui/When";
import { placeOf, showThread, startThread } from "./anchors";
import { commentsOf, type Thread, useCanComment, useComments } from "./state";

/** The whole file's threads, the last written in first. */
export function CommentsPanel(): ReactNode {
  const editor = useEditor();
  const store = commentsOf(editor);
  const threads = useComments((state) => state.threads);
  const showResolved = useComments((state) => state.showResolved);
  const showPins = useComments((state) => state.showPins);
  const canComment = useCanComment();
  const lastWritten = ({ comments }: Thread): number => Date.parse(comments.at(-1)?.createdAt ?? "");
  const shown = (threads.value ?? [])
    .filter(({ resolved }) => showResolved || !resolved)
    .sort((a, b) => lastWritten(b) - lastWritten(a));
  return (
    <div className="comments-panel">
      <div className="section-header">
        <label className="check">
          <input
            type="checkbox"
            checked={showPins}
            onChange={() => store.setState({ showPins: !showPins })}
          />
          Pins
        </label>
        <label className="check">
          <input
            type="checkbox"
            checked={showResolved}
            onChange={() => store.setState({ showResolved: !showResolved })}
          />
          Resolved
        </label>
        {canComment && (
          <IconButton icon={MessageCirclePlus} label="Start a thread" onClick={() => startThread(editor)} />
        )}
      </div>
      <LiveNote of={threads} />
      {threads.value && shown.length === 0 && (
        <p className="hint">No open threads.{canComment && " Press C and click the canvas to start one."}</p>
      )}
      <ul aria-label="Threads">
        {shown.map((thread) => (
          <Summary key={thread.id} thread={thread} />
        ))}
      </ul>
    </div>
  );
}

function Summary({ thread }: { thread: Thread }): ReactNode {
  const editor = useEditor();
  const isOpen = useComments(({ open }) => open === thread.id);
  const page = useLayer(useEditorState(() => placeOf(editor, thread.anchor).page));
  const [first, ...replies] = thread.comments;
  if (!first) return null;
  const facts = [
    page?.name,
    replies.length > 0 && `${replies.length} ${replies.length === 1 ? "reply" : "replies"}`,
    thread.resolved && "Resolved",
  ];
  return (
    <li>
      <button
        type="button"
        className="summary"
        aria-current={isOpen || undefined}
        onClick={() => showThread(editor, thread)}
      >
        <span className="byline">
          <Face user={first.author} />
          <PersonName user={first.author} />
          <small>
            <When time={first.createdAt} />
          </small>
        </span>
        <span className="excerpt">{first.body}</span>
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </button>
    </li>
  );
}
