import { ArtelError, type ArtelFile } from "@artel/client";
import { type ReactNode, useEffect, useState } from "react";
import { LiveOrPreview } from "../history/LiveOrPreview";
import { DownloadEdits, downloadEdits } from "../panels/DownloadEdits";
import { notify } from "../ui/Notices";
import { HomeLink, Splash } from "../ui/Splash";
import { Editor } from "./editor";
import { startOpening } from "./opening";
import { sharePresence } from "./presence";
import { describeError, describeRefusal } from "./words";

declare global {
  interface Window {
    /** The open file, for the console and for tests. */
    artel?: { file: ArtelFile; editor: Editor };
  }
}

const PATIENCE_MS = 5000;

export function FilePage({ id }: { id: string }): ReactNode {
  const [editor, setEditor] = useState<Editor>();
  const [failure, setFailure] = useState<{ error: unknown }>();
  const [slow, setSlow] = useState(false);

  useEffect(() => {
    const { file, leaving } = startOpening(id);
    const { signal } = leaving;
    const timer = setTimeout(() => setSlow(true), PATIENCE_MS);
    file.then(
      (file) => (signal.aborted ? file.close() : setEditor(start(file, signal))),
      (error: unknown) => signal.aborted || setFailure({ error }),
    );
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [id]);

  if (failure) return <Failure error={failure.error} />;
  if (!editor) {
    return (
      <Splash title="Opening the file…" busy>
        {slow && <p>This is taking a while. Artel keeps trying until the server answers.</p>}
        {slow && <HomeLink />}
      </Splash>
    );
  }
  return <LiveOrPreview live={editor} />;
}

/** Puts an editor on the file, and takes it all down again at `signal`. */
function start(file: ArtelFile, signal: AbortSignal): Editor {
  const editor = new Editor(file);
  window.artel = { file, editor };
  const stopSharing = sharePresence(editor);
  file.on("refused", (refusals) => {
    for (const message of new Set(refusals.map(describeRefusal))) notify(message);
  });
  const warn = (event: Event): void => {
    if (wouldLoseEdits(file)) event.preventDefault();
  };
  window.addEventListener("beforeunload", warn);
  signal.addEventListener("abort", async () => {
    stopSharing();
    window.artel = undefined;
    editor.detach();
    // With no browser storage the outbox lives only in this page, so the file stays open until it is empty.
    if (wouldLoseEdits(file)) await file.saved().catch(() => offerEdits(file));
    window.removeEventListener("beforeunload", warn);
    await file.close();
  });
  return editor;
}

/** Access or the sign-in has ended, and the edits are kept nowhere else. */
function offerEdits(file: ArtelFile): void {
  const edits = file.exportUnsaved();
  notify("Some edits could not be saved, and this browser cannot keep them.", {
    label: "Download my edits",
    run: () => downloadEdits(file.name, edits),
  });
}

function wouldLoseEdits({ unsaved, problems }: ArtelFile): boolean {
  return unsaved > 0 && problems.some(({ code }) => code === "browser-storage");
}

function Failure({ error }: { error: unknown }): ReactNode {
  const { status, unsaved }: Partial<ArtelError> = error instanceof ArtelError ? error : {};
  const denied = status === 403 || status === 404;
  return (
    <Splash title={status === 401 ? "Sign in to open this file" : "This file cannot be opened"}>
      {denied && <p>It does not exist, or you have no access to it.</p>}
      {!denied && status !== 401 && <p>{describeError(error)}</p>}
      {unsaved && <p>This browser still holds edits of yours that were never saved to it.</p>}
      {unsaved && <DownloadEdits name="Artel" edits={() => unsaved} />}
      <HomeLink />
    </Splash>
  );
}
