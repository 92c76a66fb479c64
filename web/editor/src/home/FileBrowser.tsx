import { Plus, Upload } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { keptFiles } from "../account/session";
import { api, take, useLive } from "../api";
import { attempt } from "../ui/Form";
import { LiveNote } from "../ui/LiveNote";
import { FileGrid, type ListedFile } from "./FileGrid";
import { importFiles } from "./Imports";
import { Page } from "./Page";
import { useFileDrop } from "./useFileDrop";

interface FileBrowserProps {
  title: string;
  parent?: ReactNode;
  filter: { owner?: string; team?: string; project?: string; shared?: boolean; trashed?: boolean };
  /** The project that takes new files, or null for drafts. Without it none can be made here. */
  addTo?: string | null;
  empty?: string;
  actions?: ReactNode;
  /** Shown above the files. */
  children?: ReactNode;
}

const STEP = 60;

/** Its filter must not change while it is mounted. */
export function FileBrowser({
  title,
  parent,
  filter,
  addTo,
  empty,
  actions,
  children,
}: FileBrowserProps): ReactNode {
  const count = useRef(STEP);
  const files = useLive("files", (signal) =>
    take(api.each("/files", { ...filter, limit: Math.min(count.current + 1, 200), signal }), count.current),
  );
  const showMore = (): void => {
    count.current += STEP;
    void files.refresh();
  };
  const buttons = (
    <>
      {actions}
      {addTo !== undefined && <AddFiles project={addTo} />}
    </>
  );
  const { items = [], more = false } = files.value ?? {};
  return (
    <Page title={title} parent={parent} actions={buttons}>
      <LiveNote of={files} />
      {children}
      {files.status === "offline" ? (
        <KeptFiles heading="Available offline" empty="Files that you open are kept here for use offline." />
      ) : (
        <FileGrid files={items.map((file) => ({ id: file.id, name: file.name, file }))} />
      )}
      {files.status === "live" && items.length === 0 && (
        <p className="empty">
          {empty ??
            (addTo === undefined
              ? "No files yet."
              : "No files yet. Make a new one, or drop a Figma .fig file here.")}
        </p>
      )}
      {files.status === "live" && more && (
        <button type="button" className="button" onClick={showMore}>
          Show more
        </button>
      )}
    </Page>
  );
}

/** The server lists nothing to a guest. */
export function GuestFiles(): ReactNode {
  return (
    <Page title="Files">
      <KeptFiles empty="You are a guest here. Open a link that someone has shared with you." />
    </Page>
  );
}

function KeptFiles({ heading, empty }: { heading?: string; empty: string }): ReactNode {
  const [files, setFiles] = useState<ListedFile[]>();
  useEffect(() => {
    void keptFiles().then((kept) =>
      setFiles(kept.flatMap(({ id, cached }) => (cached ? { id, name: cached.name } : []))),
    );
  }, []);
  return (
    <>
      {heading && <h2>{heading}</h2>}
      <FileGrid files={files ?? []} />
      {files?.length === 0 && <p className="empty">{empty}</p>}
    </>
  );
}

function AddFiles({ project }: { project: string | null }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const dropping = useFileDrop((files) => importFiles(files, project));
  const create = (): Promise<void> =>
    attempt("No file was made.", async () => {
      const { id } = await api.post("/files", { body: { name: "Untitled", project } });
      navigate(`/files/${id}`);
    });
  return (
    <>
      <button type="button" className="button" onClick={() => picker.current?.click()}>
        <Upload /> Import
      </button>
      <button type="button" className="button primary" onClick={create}>
        <Plus /> New file
      </button>
      <input
        ref={picker}
        type="file"
        accept=".fig,.json,.gz,.excalidraw,.svg,.svgz,.artel"
        multiple
        hidden
        onChange={({ target }) => {
          void importFiles([...(target.files ?? [])], project);
          target.value = "";
        }}
      />
      {dropping && (
        <div className="drop-target">Drop Figma, Excalidraw, SVG or Artel files to import them</div>
      )}
    </>
  );
}
