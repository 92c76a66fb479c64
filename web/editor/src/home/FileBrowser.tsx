import { CloudOff, FolderOpen, Lock, type LucideIcon, Plus, Upload } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { keptFiles } from "../account/session";
import { api, take, useLive } from "../api";
import { FileButton } from "../ui/FileButton";
import { LiveNote } from "../ui/LiveNote";
import { attempt } from "../ui/Notices";
import { Empty } from "./Empty";
import { FileGrid, type ListedFile } from "./FileGrid";
import { importFiles } from "./Imports";
import { Page } from "./Page";
import { openStarter } from "./starter";
import { useFileDrop } from "./useFileDrop";

interface FileBrowserProps {
  title: string;
  parent?: ReactNode;
  filter: { owner?: string; team?: string; project?: string; shared?: boolean; trashed?: boolean };
  /** The project that takes new files, or null for drafts. Without it none can be made here. */
  addTo?: string | null;
  /** What to show in place of no files. */
  empty?: { icon: LucideIcon; title: string; text: string };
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
      {files.status === "denied" ? (
        <Empty
          icon={Lock}
          title="You have no access to these files"
          text="Ask an administrator of the team for it."
        />
      ) : (
        <LiveNote of={files} />
      )}
      {children}
      {files.status === "offline" ? (
        <KeptFiles heading="Available offline">
          <Empty
            icon={CloudOff}
            title="No files in this browser"
            text="Files that you open are kept here for use offline."
          >
            <button type="button" className="button" onClick={files.refresh}>
              Try again
            </button>
          </Empty>
        </KeptFiles>
      ) : (
        <FileGrid files={items.map((file) => ({ id: file.id, name: file.name, file }))} />
      )}
      {files.status === "loading" && <Placeholders />}
      {files.status === "live" &&
        items.length === 0 &&
        (empty ? <Empty {...empty} /> : <NoFiles addTo={addTo} />)}
      {files.status === "live" && more && (
        <button type="button" className="button" onClick={showMore}>
          Show more
        </button>
      )}
    </Page>
  );
}

function NoFiles({ addTo }: Pick<FileBrowserProps, "addTo">): ReactNode {
  const [busy, setBusy] = useState(false);
  if (addTo === undefined)
    return <Empty icon={FolderOpen} title="No files yet" text="They show here once an editor adds some." />;
  const open = async (): Promise<void> => {
    setBusy(true);
    await attempt("The sample was not made.", () => openStarter(addTo));
    setBusy(false);
  };
  return (
    <Empty icon={FolderOpen} title="No files yet" text="Make a new one, or drop a Figma .fig file here.">
      <button type="button" className="button" disabled={busy} onClick={open}>
        Start from a sample
      </button>
    </Empty>
  );
}

function Placeholders(): ReactNode {
  return (
    <div className="file-grid placeholders" role="status" aria-label="Loading the list">
      <div />
      <div />
      <div />
    </div>
  );
}

/** The server lists nothing to a guest. */
export function GuestFiles(): ReactNode {
  return (
    <Page title="Files">
      <KeptFiles>
        <Empty
          icon={FolderOpen}
          title="You are a guest here"
          text="Open a link that someone has shared with you."
        />
      </KeptFiles>
    </Page>
  );
}

function KeptFiles({ heading, children: empty }: { heading?: string; children: ReactNode }): ReactNode {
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
      {files?.length === 0 && empty}
    </>
  );
}

function AddFiles({ project }: { project: string | null }): ReactNode {
  const dropping = useFileDrop((files) => importFiles(files, project));
  const create = (): Promise<void> =>
    attempt("No file was made.", async () => {
      const { id } = await api.post("/files", { body: { name: "Untitled", project } });
      navigate(`/files/${id}`);
    });
  return (
    <>
      <FileButton
        accept=".fig,.json,.gz,.excalidraw,.svg,.svgz,.artel"
        multiple
        onChoose={(files) => importFiles(files, project)}
      >
        <Upload /> Import
      </FileButton>
      <button type="button" className="button primary" onClick={create}>
        <Plus /> New file
      </button>
      {dropping && (
        <div className="drop-target">Drop Figma, Excalidraw, SVG or Artel files to import them</div>
      )}
    </>
  );
}
