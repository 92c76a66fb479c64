import "./search.css";
import type { Schemas } from "@artel/client/api";
import { File, Layers, MessageCircle, Search, Type } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api } from "../api";
import { describeError } from "../editor/words";
import { Page } from "../home/Page";

type Hit = Schemas["Hit"];

const TYPING_PAUSE_MS = 150;
const KINDS = {
  file: { Icon: File, label: "File name" },
  layer: { Icon: Layers, label: "Layer" },
  text: { Icon: Type, label: "Text" },
  comment: { Icon: MessageCircle, label: "Comment" },
};

/** The query lives in the address, so that Back from a result returns to the results. */
export function SearchBox(): ReactNode {
  const [path, navigate] = useLocation();
  const query = useSearchParams()[0].get("q") ?? "";
  const search = (q: string): void =>
    navigate(q ? `/search?${new URLSearchParams({ q })}` : "/", { replace: path === "/search" });
  return (
    <search className="field search-box">
      <Search />
      <input
        type="search"
        aria-label="Search"
        placeholder="Search files, layers, text and comments"
        maxLength={200}
        value={query}
        onChange={(event) => search(event.target.value)}
      />
    </search>
  );
}

export function SearchResults(): ReactNode {
  const q = useSearchParams()[0].get("q") ?? "";
  const [result, setResult] = useState<Hit[] | string>();
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const timer = setTimeout(async () => {
      const found = await api.get("/search", { q, signal }).then(({ items }) => items, describeError);
      if (!signal.aborted) setResult(found);
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      leaving.abort();
    };
  }, [q]);
  const hits = typeof result === "object" ? result : [];
  const files = new Map(hits.map(({ file, fileName }) => [file, fileName]));
  return (
    <Page title="Search" narrow>
      {typeof result === "string" && <p role="alert">{result}</p>}
      {typeof result === "object" && hits.length === 0 && (
        <p className="empty">
          Nothing was found. Edits in a file that is still open can take ten minutes to show.
        </p>
      )}
      {[...files].map(([file, name]) => (
        <section key={file} className="hits" aria-label={name}>
          <h2>
            <Link href={`/files/${file}`}>{name}</Link>
          </h2>
          {hits
            .filter((hit) => hit.file === file)
            .map((hit) => {
              const { Icon, label } = KINDS[hit.kind];
              return (
                <Link key={`${hit.kind} ${hit.object ?? hit.thread} ${hit.text}`} href={addressOf(hit)}>
                  <Icon />
                  <span>{hit.text}</span> <small>{label}</small>
                </Link>
              );
            })}
        </section>
      ))}
    </Page>
  );
}

function addressOf({ file, page, object, thread }: Hit): string {
  const place: Record<string, string> = thread ? { thread } : page && object ? { page, layer: object } : {};
  return `/files/${file}?${new URLSearchParams(place)}`.replace(/\?$/, "");
}
