import type { CSSProperties, ReactNode } from "react";
import { Link } from "wouter";
import { Thumbnail } from "../transfer/Thumbnail";
import { Menu } from "../ui/Menu";
import { When } from "../ui/When";
import { type FileInfo, fileActions } from "./fileActions";

export interface ListedFile {
  id: string;
  name: string;
  /** Absent for a file that is known only from this browser's cache. */
  file?: FileInfo;
}

export function FileGrid({ files }: { files: readonly ListedFile[] }): ReactNode {
  return (
    <ul className="file-grid" aria-label="Files">
      {files.map((listed) => (
        <Card key={listed.id} {...listed} />
      ))}
    </ul>
  );
}

function Card({ id, name, file }: ListedFile): ReactNode {
  const face = (
    <>
      <span className="cover" style={{ "--hue": hueOf(id) } as CSSProperties} aria-hidden>
        {[...name.trim()][0]}
        {file && !file.trashedAt && <Thumbnail file={id} time={file.updatedAt} />}
      </span>
      <strong>{name}</strong>
      <small>
        {file ? (
          <>
            {file.trashedAt ? "Trashed" : "Edited"} <When time={file.trashedAt ?? file.updatedAt} />
          </>
        ) : (
          "Kept in this browser"
        )}
      </small>
    </>
  );
  return (
    <li>
      {file?.trashedAt ? <div className="trashed">{face}</div> : <Link href={`/files/${id}`}>{face}</Link>}
      {file && <Menu label={`Actions for ${name}`} items={fileActions(file)} />}
    </li>
  );
}

function hueOf(id: string): number {
  return [...id].reduce((hue, character) => (hue * 31 + character.charCodeAt(0)) % 360, 0);
}
