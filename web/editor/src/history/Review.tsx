import { ArtelError } from "@artel/client";
import type { Schemas } from "@artel/client/api";
import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { api } from "../api";
import type { Editor } from "../editor/editor";
import { describeError } from "../editor/words";
import { Dialog } from "../ui/Dialog";
import { closeDialog, showDialog } from "../ui/dialogs";
import { notify } from "../ui/Notices";
import { ConflictChoice } from "./ConflictChoice";
import { DifferenceList } from "./DifferenceList";
import { type Branch, type Conflict, newKey, savedSeq } from "./state";

type Direction = "merge" | "update";
type Side = Schemas["Side"];

const WORDS = {
  merge: { tab: "Merge into main", changes: "Changes on this branch", submit: "Merge" },
  update: { tab: "Update from main", changes: "Changes on main", submit: "Update" },
};

export function review(editor: Editor, branch: Branch, direction: Direction): void {
  showDialog(<ReviewDialog editor={editor} branch={branch} first={direction} />);
}

interface Subject {
  editor: Editor;
  branch: Branch;
}

function ReviewDialog({ first, ...subject }: Subject & { first: Direction }): ReactNode {
  const [direction, setDirection] = useState(first);
  return (
    <Dialog title={`Review “${subject.branch.name}”`} wide onClose={closeDialog}>
      <div className="review">
        <div className="tabs" role="tablist" aria-label="Direction">
          {(["merge", "update"] as const).map((each) => (
            <button
              key={each}
              type="button"
              role="tab"
              aria-selected={each === direction}
              onClick={() => setDirection(each)}
            >
              {WORDS[each].tab}
            </button>
          ))}
        </div>
        <Review key={direction} {...subject} direction={direction} />
      </div>
    </Dialog>
  );
}

function Review({ editor, branch, direction }: Subject & { direction: Direction }): ReactNode {
  const [, navigate] = useLocation();
  const [reviewed, setReviewed] = useState<Schemas["Review"]>();
  const [conflicts, setConflicts] = useState<readonly Conflict[]>([]);
  const [resolutions, setResolutions] = useState<Record<string, Side>>({});
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  const [idempotencyKey, setKey] = useState(newKey);
  const path = `/files/{id}/${direction}` as const;
  const { id } = branch;

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    savedSeq(editor)
      .then(() => api.get(path, { id, signal }))
      .then((found) => {
        setReviewed(found);
        setConflicts(found.conflicts);
      })
      .catch((error: unknown) => signal.aborted || setProblem(describeError(error)));
    return () => leaving.abort();
  }, [editor, path, id]);

  if (!reviewed) return <p role={problem ? "alert" : "status"}>{problem ?? "Comparing…"}</p>;

  const resolve = (chosen: readonly Conflict[], side: Side): void => {
    setResolutions({ ...resolutions, ...Object.fromEntries(chosen.map((conflict) => [conflict.id, side])) });
    setKey(newKey());
  };
  const submit = async (): Promise<void> => {
    setBusy(true);
    try {
      await api.post(path, { id, idempotencyKey, body: { resolutions, seq: reviewed.seq } });
      closeDialog();
      notify(direction === "merge" ? `“${branch.name}” is merged.` : "The branch has main’s changes.");
      if (direction === "merge") navigate(`/files/${branch.main}`);
    } catch (error) {
      const open =
        error instanceof ArtelError && (error.problem as Schemas["Problem"] | undefined)?.conflicts;
      if (open) setConflicts(open);
      setProblem(
        open ? "Nothing was changed: these conflicts are new since the review." : describeError(error),
      );
      setBusy(false);
    }
  };
  const unresolved = conflicts.filter((conflict) => !resolutions[conflict.id]).length;
  return (
    <>
      {problem && (
        <p className="banner" role="alert">
          {problem}
        </p>
      )}
      {conflicts.length > 0 && (
        <section aria-label="Conflicts">
          <header>
            <h3>{conflicts.length === 1 ? "1 conflict" : `${conflicts.length} conflicts`}</h3>
            {conflicts.length > 1 &&
              (["main", "branch"] as const).map((side) => (
                <button
                  key={side}
                  type="button"
                  className="button quiet"
                  onClick={() => resolve(conflicts, side)}
                >
                  All from {side}
                </button>
              ))}
          </header>
          {conflicts.map((conflict) => (
            <ConflictChoice
              key={conflict.id}
              conflict={conflict}
              chosen={resolutions[conflict.id]}
              onChoose={(side) => resolve([conflict], side)}
            />
          ))}
        </section>
      )}
      <section>
        <header>
          <h3>{WORDS[direction].changes}</h3>
        </header>
        <DifferenceList of={reviewed.changes} />
      </section>
      <footer>
        <p>
          {unresolved > 0
            ? `${unresolved} left to resolve.`
            : "A version is saved first, so this can be undone."}
        </p>
        <button type="button" className="button" onClick={closeDialog}>
          Cancel
        </button>
        {editor.canEdit && (
          <button type="button" className="button primary" disabled={busy || unresolved > 0} onClick={submit}>
            {WORDS[direction].submit}
          </button>
        )}
      </footer>
    </>
  );
}
