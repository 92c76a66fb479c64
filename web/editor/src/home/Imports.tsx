import { CircleCheck, LoaderCircle, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Link } from "wouter";
import { describeError } from "../editor/words";
import { type Imported, importFile } from "./api";

interface Import {
  key: number;
  name: string;
  result?: Imported;
  error?: string;
}

export interface ImportQueue {
  imports: readonly Import[];
  start(files: readonly File[]): Promise<void>;
  dismiss(key: number): void;
}

export function useImports(onImported: () => void): ImportQueue {
  const [imports, setImports] = useState<readonly Import[]>([]);
  const counter = useRef(0);
  const settle = (key: number, outcome: Partial<Import>): void =>
    setImports((all) => all.map((each) => (each.key === key ? { ...each, ...outcome } : each)));
  return {
    imports,
    dismiss: (key) => setImports((all) => all.filter((each) => each.key !== key)),
    async start(files) {
      const queued = files.map((file) => ({ key: counter.current++, name: file.name, file }));
      setImports((all) => [...queued, ...all]);
      for (const { key, file } of queued) {
        try {
          settle(key, { result: await importFile(file, file.name.replace(/\.fig$/i, "")) });
          onImported();
        } catch (error) {
          settle(key, { error: describeError(error) });
        }
      }
    },
  };
}

export function Imports({ imports, dismiss }: Omit<ImportQueue, "start">): ReactNode {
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
