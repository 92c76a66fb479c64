import type { CSSProperties, ReactNode } from "react";
import { Link } from "wouter";
import type { FileSummary } from "./api";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function FileGrid({ files }: { files: readonly FileSummary[] }): ReactNode {
  return (
    <ul className="file-grid" aria-label="Files">
      {files.map(({ id, name, updatedAt }) => (
        <li key={id}>
          <Link href={`/files/${id}`}>
            <span className="cover" style={{ "--hue": hueOf(id) } as CSSProperties} aria-hidden>
              {[...name.trim()][0]}
            </span>
            <strong>{name}</strong>
            <small>{updatedAt ? `Edited ${DATE.format(new Date(updatedAt))}` : "Kept in this browser"}</small>
          </Link>
        </li>
      ))}
    </ul>
  );
}

function hueOf(id: string): number {
  return [...id].reduce((hue, character) => (hue * 31 + character.charCodeAt(0)) % 360, 0);
}
