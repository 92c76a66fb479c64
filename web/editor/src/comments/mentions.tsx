// A comment's body is plain text. Whom it mentions is a list of ids beside it.
import type { ReactNode } from "react";
import type { Person, Writing } from "./state";

/** How a mention reads in the text. */
export function handleOf({ name }: Person): string {
  return `@${name.replace(/\s+/g, " ")}`;
}

/** Odd parts are mentions. The longest name wins, so that @Ann is not found inside @Ann Lee. */
function split(body: string, people: readonly Person[]): string[] {
  if (people.length === 0) return [body];
  const handles = people.map(handleOf).sort((a, b) => b.length - a.length);
  const choices = handles.map((handle) => handle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return body.split(new RegExp(`(${choices})(?![\\p{L}\\p{N}])`, "u"));
}

export function mentionedIn({ body, picked }: Writing): string[] {
  const found = split(body, picked).filter((_, at) => at % 2 === 1);
  return [...new Set(picked.filter((person) => found.includes(handleOf(person))).map(({ id }) => id))];
}

/** What has been typed since an @ that begins a word, if the caret is just after it. */
export function mentionAt(body: string, caret: number): string | undefined {
  return /(?:^|[\s(])@([^@\n]{0,40})$/.exec(body.slice(0, caret))?.[1];
}

export function matches({ name }: Person, typed: string): boolean {
  return ` ${name.replace(/\s+/g, " ")}`.toLowerCase().includes(` ${typed.toLowerCase()}`);
}

export function Body({ body, mentioned }: { body: string; mentioned: readonly Person[] }): ReactNode {
  let start = 0;
  return (
    <p className="comment-body">
      {split(body, mentioned).map((part, at) => {
        start += part.length;
        return at % 2 === 1 ? <mark key={start}>{part}</mark> : part;
      })}
    </p>
  );
}
