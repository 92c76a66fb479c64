import { ArrowUp, AtSign } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useEditor } from "../editor/context";
import { describeError } from "../editor/words";
import { Face, PersonName } from "../ui/Person";
import { handleOf, matches, mentionAt, mentionedIn } from "./mentions";
import { commentsOf, type Person, useComments, type Writing } from "./state";

interface ComposerProps {
  /** Names the unsent text. */
  slot: string;
  label: string;
  initial?: Writing;
  onSend(comment: { body: string; mentions: string[] }): Promise<void>;
  onCancel?(): void;
}

const EMPTY: Writing = { body: "", picked: [] };
const MOST_OFFERED = 6;

/** A comment's text box. Enter sends, Shift+Enter breaks the line, and @ offers people. */
export function Composer({ slot, label, initial = EMPTY, onSend, onCancel }: ComposerProps): ReactNode {
  const editor = useEditor();
  const writing = useComments(({ writings }) => writings[slot]) ?? initial;
  const people = useComments((state) => state.people);
  const box = useRef<HTMLTextAreaElement>(null);
  const list = useId();
  /** Absent while the picker is put away. */
  const [caret, setCaret] = useState<number>();
  const [highlighted, setHighlighted] = useState(0);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  useEffect(() => {
    const end = box.current?.value.length ?? 0;
    box.current?.focus({ preventScroll: true });
    box.current?.setSelectionRange(end, end);
  }, []);

  const { body, picked } = writing;
  const typed = caret === undefined ? undefined : mentionAt(body, caret);
  const offered = people
    .filter((person) => typed !== undefined && person.id !== editor.file.user.id && matches(person, typed))
    .slice(0, MOST_OFFERED);
  const active = offered[Math.min(highlighted, offered.length - 1)];

  const write = (next: Writing | undefined): void =>
    commentsOf(editor).setState(({ writings }) => ({ writings: { ...writings, [slot]: next } }));
  /** Puts `text` in place of the `back` characters before the caret, and returns where the caret is then. */
  const insert = (text: string, back: number, also: readonly Person[]): number => {
    const at = box.current?.selectionEnd ?? body.length;
    flushSync(() =>
      write({ body: body.slice(0, at - back) + text + body.slice(at), picked: [...picked, ...also] }),
    );
    const end = at - back + text.length;
    box.current?.focus();
    box.current?.setSelectionRange(end, end);
    return end;
  };
  const pick = (person: Person): void => {
    insert(`${handleOf(person)} `, (typed?.length ?? 0) + 1, [person]);
    setCaret(undefined);
  };
  const send = async (): Promise<void> => {
    if (busy || body.trim() === "") return;
    setBusy(true);
    setError(undefined);
    try {
      await onSend({ body, mentions: mentionedIn(writing) });
      write(undefined);
    } catch (cause) {
      setError(`Not sent. ${describeError(cause)}`);
    }
    setBusy(false);
  };
  const cancel = (): void => {
    write(undefined);
    onCancel?.();
  };
  const pressed = (event: KeyboardEvent): void => {
    const { key, shiftKey, nativeEvent } = event;
    if (nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (active && step) setHighlighted((offered.indexOf(active) + step + offered.length) % offered.length);
    else if (active && (key === "Enter" || key === "Tab") && !shiftKey) pick(active);
    else if (active && key === "Escape") setCaret(undefined);
    else if (onCancel && key === "Escape") cancel();
    else if (key === "Enter" && !shiftKey) void send();
    else {
      if (/^(Arrow|Home|End)/.test(key)) setCaret(undefined);
      return;
    }
    event.preventDefault();
  };

  return (
    <div className="composer">
      <textarea
        ref={box}
        aria-label={label}
        placeholder={label}
        aria-autocomplete="list"
        aria-controls={active && list}
        aria-activedescendant={active && `${list}-${active.id}`}
        data-takes-escape={active || onCancel ? true : undefined}
        maxLength={10_000}
        rows={2}
        readOnly={busy}
        value={body}
        onChange={({ target }) => {
          write({ body: target.value, picked });
          setCaret(target.selectionEnd);
          setHighlighted(0);
        }}
        onPointerDown={() => setCaret(undefined)}
        onKeyDown={pressed}
      />
      {active && (
        <div id={list} className="picker" role="listbox" aria-label="People to mention">
          {offered.map((person) => (
            <button
              key={person.id}
              id={`${list}-${person.id}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={person === active}
              onClick={() => pick(person)}
            >
              <Face user={person} />
              <PersonName user={person} />
            </button>
          ))}
        </div>
      )}
      {error && (
        <p className="form-error" role="alert">
          {error}
        </p>
      )}
      <div className="composer-buttons">
        <button
          type="button"
          className="icon-button"
          aria-label="Mention someone"
          onClick={() =>
            setCaret(insert(/\S$/.test(body.slice(0, box.current?.selectionEnd)) ? " @" : "@", 0, []))
          }
        >
          <AtSign />
        </button>
        {onCancel && (
          <button type="button" className="button quiet" onClick={cancel}>
            Cancel
          </button>
        )}
        <button
          type="button"
          className="icon-button send"
          aria-label="Send"
          disabled={body.trim() === ""}
          onClick={send}
        >
          <ArrowUp />
        </button>
      </div>
    </div>
  );
}
