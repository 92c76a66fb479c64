import { Search } from "lucide-react";
import type { ReactNode } from "react";

interface SearchFieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

export function SearchField({ label, value, onChange }: SearchFieldProps): ReactNode {
  return (
    <label className="field search-field">
      <span aria-hidden>
        <Search />
      </span>
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        maxLength={200}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

/** Tells whether a text has all the words of a query, in any order and case. */
export function matcher(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
