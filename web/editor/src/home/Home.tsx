import "./home.css";
import { ArtelError } from "@artel/client";
import { CloudOff, Plus, Upload } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { describeError } from "../editor/words";
import { recentFiles } from "../recent";
import { notify } from "../ui/Notices";
import { Splash } from "../ui/Splash";
import { createFile, type FileSummary, listFiles } from "./api";
import { FileGrid } from "./FileGrid";
import { Imports, useImports } from "./Imports";
import { useFileDrop } from "./useFileDrop";

interface Listing {
  files: readonly FileSummary[];
  next?: string | null;
  error?: unknown;
}

export function Home(): ReactNode {
  const [, navigate] = useLocation();
  const [listing, setListing] = useState<Listing>();
  const picker = useRef<HTMLInputElement>(null);

  const load = useCallback(async (before?: Listing): Promise<void> => {
    try {
      const { items, next } = await listFiles(before?.next ?? undefined);
      setListing({ files: [...(before?.files ?? []), ...items], next });
    } catch (error) {
      setListing({ files: recentFiles(), error });
    }
  }, []);
  useEffect(() => {
    const refresh = (): void => void load();
    refresh();
    window.addEventListener("online", refresh);
    return () => window.removeEventListener("online", refresh);
  }, [load]);

  const { imports, start, dismiss } = useImports(() => load());
  const dropping = useFileDrop(start);
  const create = (): Promise<void> =>
    createFile("Untitled").then(
      ({ id }) => navigate(`/files/${id}`),
      (error: unknown) => notify(`No file was made. ${describeError(error)}`),
    );

  if (listing?.error instanceof ArtelError && listing.error.status === 401) {
    return (
      <Splash title="Sign in to Artel">
        <p>Open the sign-in link that the server printed when it started.</p>
      </Splash>
    );
  }
  return (
    <div className="home">
      <title>Files – Artel</title>
      <header>
        <img src="/icon.svg" alt="" width={28} height={28} />
        <strong className="brand">Artel</strong>
        <button type="button" className="button" onClick={() => picker.current?.click()}>
          <Upload /> Import
        </button>
        <button type="button" className="button primary" onClick={create}>
          <Plus /> New file
        </button>
        <input
          ref={picker}
          type="file"
          accept=".fig"
          multiple
          hidden
          onChange={({ target }) => {
            void start([...(target.files ?? [])]);
            target.value = "";
          }}
        />
      </header>
      <main>
        <Imports imports={imports} dismiss={dismiss} />
        <h1>Files</h1>
        {listing?.error !== undefined && (
          <div className="banner" role="alert">
            <CloudOff />
            <p>{describeError(listing.error)} Files that you have opened in this browser still work.</p>
            <button type="button" className="button" onClick={() => load()}>
              Try again
            </button>
          </div>
        )}
        {listing && <FileGrid files={listing.files} />}
        {listing?.files.length === 0 && !listing.error && (
          <p className="empty">No files yet. Make a new one, or drop a Figma .fig file here.</p>
        )}
        {listing?.next && (
          <button type="button" className="button" onClick={() => load(listing)}>
            Show more
          </button>
        )}
      </main>
      {dropping && <div className="drop-target">Drop .fig files to import them</div>}
    </div>
  );
}
