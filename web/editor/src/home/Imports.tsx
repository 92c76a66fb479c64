import type { Schemas } from "@artel/client/api";
import { CircleCheck, LoaderCircle, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { create } from "zustand";
import { useSession } from "../account/session";
import { api } from "../api";
import { describeError } from "../editor/words";

interface Import {
  key: number;
  name: string;
  result?: Schemas["Import"];
  error?: string;
}

/** Imports go on while their owner looks at other pages. */
const useImports = create<readonly Import[]>(() => []);
let counter = 0;

useSession.subscribe(({ status }) => status === "changing" && useImports.setState([], true));

export async function importFiles(files: readonly File[], project: string | null): Promise<void> {
  const queued = files.map((file) => ({ key: counter++, name: file.name, file }));
  useImports.setState((all) => [...queued.map(({ key, name }) => ({ key, name })), ...all], true);
  for (const { key, file } of queued) {
    if (!useImports.getState().some((each) => each.key === key)) return;
    const outcome = await api
      .post("/imports", { name: nameOf(file), project: project ?? undefined, body: file })
      .then(
        (result) => ({ result }),
        (error: unknown) => ({ error: describeError(error) }),
      );
    useImports.setState(
      (all) => all.map((each) => (each.key === key ? { ...each, ...outcome } : each)),
      true,
    );
  }
}

/** An archive knows its name. */
function nameOf({ name }: File): string | undefined {
  return /\.artel$/i.test(name) ? undefined : name.replace(/\.(fig|json|excalidraw|svgz?)(\.gz)?$/i, "");
}

function dismiss(key: number): void {
  useImports.setState((all) => all.filter((each) => each.key !== key), true);
}

export function Imports(): ReactNode {
  const imports = useImports();
  return (
    <ul className="imports" aria-label="Imports" aria-live="polite">
      {imports.map(({ key, name, result, error }) => (
        <li key={key} data-failed={error ? true : undefined}>
          {error ? <TriangleAlert /> : result ? <CircleCheck /> : <LoaderCircle className="spin" />}
          <div>
            <strong>
              {error ? `${name} was not imported` : result ? `Imported ${name}` : `Importing ${name}…`}
            </strong>
            {error && <p role="alert">{error}</p>}
            {result && result.warnings.length > 0 && (
              <ul aria-label="Warnings">
                {[...new Set(result.warnings)].map((warning) => (
                  <li key={warning}>{warning}</li>
                ))}
              </ul>
            )}
          </div>
          {result && (
            <Link href={`/files/${result.id}`} className="button primary">
              Open
            </Link>
          )}
          {(result || error) && (
            <button type="button" className="icon-button" aria-label="Dismiss" onClick={() => dismiss(key)}>
              <X />
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
