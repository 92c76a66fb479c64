import { TriangleAlert, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useEditor, useFileState } from "../editor/context";
import { describeProblem } from "../editor/words";
import { DownloadEdits } from "./DownloadEdits";

/** Banners that stay for as long as their cause does. */
export function Problems(): ReactNode {
  const { file } = useEditor();
  const problems = useFileState(({ problems }) => problems);
  const revoked = useFileState(({ status }) => status === "revoked");
  const unsaved = useFileState(({ unsaved }) => unsaved > 0);
  // Nothing ends a rewind, so that is the one banner that can be put away.
  const [rewindSeen, setRewindSeen] = useState(false);
  return (
    <div className="problems">
      {revoked && (
        <Banner>
          <p>Your access to this file has ended. What you see is no longer kept up to date.</p>
        </Banner>
      )}
      {problems.map((problem) => {
        const { code } = problem;
        if (code === "rewound" && rewindSeen) return null;
        return (
          <Banner key={code}>
            <p>{describeProblem(problem)}</p>
            {(code === "stranded" || (code.endsWith("-storage") && unsaved)) && (
              <DownloadEdits name={file.name} edits={() => file.exportUnsaved()} />
            )}
            {code === "rewound" && (
              <button
                type="button"
                className="icon-button"
                aria-label="Dismiss"
                onClick={() => setRewindSeen(true)}
              >
                <X />
              </button>
            )}
          </Banner>
        );
      })}
    </div>
  );
}

function Banner({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="banner" role="alert">
      <TriangleAlert />
      {children}
    </div>
  );
}
