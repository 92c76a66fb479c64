// Edits that were made offline in files that are closed now. Only opening such a file sends them.
import { ArtelError, type ArtelFile, openFile } from "@artel/client";
import { CloudUpload } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { DownloadEdits } from "../panels/DownloadEdits";
import { keptFiles } from "./session";

export interface Unsent {
  id: string;
  name: string;
  /** Absent if the file could not be opened, or another tab has the edits. */
  edits: Blob | undefined;
}

/** For each file. After that its edits count as not sent. */
const PATIENCE_MS = 10_000;

/** Tries to send all of the user's edits, and returns those that remain. */
export async function sendUnsent(user: string): Promise<Unsent[]> {
  const waiting = async (): Promise<Unsent[]> =>
    (await keptFiles())
      .filter(({ unsavedBy }) => unsavedBy.includes(user))
      .map(({ id, cached }) => ({
        id,
        name: cached?.name ?? "A file that is not kept here",
        edits: undefined,
      }));
  const copies = new Map<string, Blob | undefined>();
  for (const { id } of await waiting()) copies.set(id, await send(id));
  return (await waiting()).map((file) => ({ ...file, edits: copies.get(file.id) }));
}

/** Returns a copy of what could not be sent. */
async function send(id: string): Promise<Blob | undefined> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  let file: ArtelFile;
  try {
    file = await openFile({ file: id, signal });
  } catch (error) {
    return error instanceof ArtelError ? error.unsaved : undefined;
  }
  const late = new Promise((resolve) =>
    signal.aborted ? resolve(0) : signal.addEventListener("abort", resolve),
  );
  const copy = file.unsaved > 0 ? file.exportUnsaved() : undefined;
  await Promise.race([file.saved().catch(() => undefined), late]);
  await file.close();
  return copy;
}

export function UnsentList({ files }: { files: readonly Unsent[] }): ReactNode {
  return (
    <ul className="rows" aria-label="Unsent edits">
      {files.map(({ id, name, edits }) => (
        <li key={id}>
          <div className="row-text">
            <strong>{name}</strong>
          </div>
          {edits && <DownloadEdits name={name} edits={() => edits} />}
        </li>
      ))}
    </ul>
  );
}

/** Leads someone who comes back to the files in which edits of theirs are waiting. */
export function UnsentReminder({ user }: { user: string }): ReactNode {
  const [files, setFiles] = useState<{ id: string; name: string | undefined }[]>([]);
  useEffect(() => {
    const look = async (): Promise<void> => {
      const waiting = (await keptFiles()).filter(({ unsavedBy }) => unsavedBy.includes(user));
      setFiles(waiting.map(({ id, cached }) => ({ id, name: cached?.name })));
    };
    // Storage tells of no changes, and a file that was just closed may still be sending.
    const timer = setInterval(look, 2000);
    return () => clearInterval(timer);
  }, [user]);
  return files.map(({ id, name }) => (
    <div key={id} className="banner">
      <CloudUpload />
      <p>
        This browser holds edits of yours to {name ? <strong>{name}</strong> : "a file"} that are not saved
        yet.
      </p>
      <Link href={`/files/${id}`} className="button">
        Open and send
      </Link>
    </div>
  ));
}
