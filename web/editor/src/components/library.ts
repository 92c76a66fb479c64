// Finding components and styles, which in a large file may lie on pages that are not loaded.
import { type ArtelFile, ROOT } from "@artel/client";
import { useEffect, useMemo, useState } from "react";
import { createStore, useStore } from "zustand";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import { asString } from "../document/values";
import { useEditor } from "../editor/context";
import type { Editor } from "../editor/editor";
import { describeError } from "../editor/words";
import { afterFirstView } from "../headStart";
import { survey } from "./survey";

/** The hidden page that the server moves deleted components to. */
const DELETED_COMPONENTS = "0:4294967295";
/** More than this, as when a page arrives, are read in idle moments. */
const MOST_AT_ONCE = 500;
const LISTING = new Set<unknown>(["component", "componentSet", "page", "style"]);

type Kind = "component" | "style";

/** Walks the file once, and then follows its changes. */
class Catalogue {
  /** The lists are replaced whenever they might read differently. */
  readonly store = createStore<Record<Kind, readonly string[]> & { complete: boolean }>(() => ({
    component: [],
    style: [],
    complete: false,
  }));
  readonly #found = { component: new Set<string>(), style: new Set<string>() };
  readonly #file: ArtelFile;

  constructor(file: ArtelFile, page: string) {
    this.#file = file;
    // A page that is arriving has better use for the time.
    void afterFirstView()
      .then(() => file.loadPage(page))
      .finally(() => this.#start())
      .catch(() => undefined);
  }

  note(ids: readonly string[]): void {
    let differs = false;
    for (const id of ids) differs = this.#check(id) || differs;
    if (differs) this.#publish();
  }

  #start(): void {
    const file = this.#file;
    void survey(file, [ROOT], (id) => this.#check(id)).then(() => {
      this.#publish();
      this.store.setState({ complete: true });
    });
    file.on("change", ({ created, changed, moved, deleted }) => {
      for (const ids of [changed, moved, deleted]) this.note(ids);
      if (created.length <= MOST_AT_ONCE) this.note(created);
      else void survey(file, created, (id) => this.#check(id)).then(() => this.#publish());
    });
  }

  #publish(): void {
    this.store.setState({ component: [...this.#found.component], style: [...this.#found.style] });
  }

  /** Whether this object has a bearing on the lists. */
  #check(id: string): boolean {
    const type = this.#file.get(id)?.props.type;
    if (type === "component" || type === "style") this.#found[type].add(id);
    else if (this.#found.component.delete(id) || this.#found.style.delete(id)) return true;
    return LISTING.has(type);
  }
}

const catalogues = new WeakMap<ArtelFile, Catalogue>();

function catalogueOf({ file, state }: Editor): Catalogue {
  const catalogue = catalogues.get(file) ?? new Catalogue(file, state.page);
  catalogues.set(file, catalogue);
  return catalogue;
}

export interface Loading {
  loading: boolean;
  error: string | undefined;
  retry(): void;
}

/** Makes the components and styles of all pages readable, if they are `wanted`. */
function useLibrary(wanted: boolean): Loading & { elsewhere: readonly string[] } {
  const { file } = useEditor();
  const [outcome, setOutcome] = useState<{ ids?: readonly string[]; error?: string }>();
  useEffect(() => {
    if (outcome || !wanted) return;
    file.loadComponents().then(
      (ids) => setOutcome({ ids }),
      (error: unknown) => setOutcome({ error: describeError(error) }),
    );
  }, [file, outcome, wanted]);
  return {
    elsewhere: outcome?.ids ?? NONE,
    loading: wanted && !outcome,
    error: outcome?.error,
    retry: () => setOutcome(undefined),
  };
}

const NONE: readonly string[] = [];

/** All the file's components, or all its styles. Unless `everywhere`, nothing is downloaded for them. */
export function useDefinitions(type: Kind, everywhere = true): Loading & { layers: readonly Layer[] } {
  const editor = useEditor();
  const { elsewhere, ...loading } = useLibrary(everywhere);
  const catalogue = catalogueOf(editor);
  useEffect(() => {
    // Those whose parent is unknown cannot be reached by walking the file.
    catalogue.note(elsewhere);
  }, [catalogue, elsewhere]);
  const { [type]: ids, complete } = useStore(catalogue.store);
  const layers = useMemo(() => editor.model.layers(ids), [editor, ids]);
  return { ...loading, loading: loading.loading || !complete, layers };
}

export function componentOf(model: Model, instance: Layer): Layer | undefined {
  const component = model.layer(asString(instance.props.component));
  return component?.type === "component" ? component : undefined;
}

export function isDeleted({ parent }: Layer): boolean {
  return parent === DELETED_COMPONENTS;
}

/** Unknown for a component inside a frame or a set on a page that is not loaded. */
export function pageHolding(model: Model, id: string): Layer | undefined {
  const top = model.ancestors(id).at(-1);
  return top?.type === "page" ? top : undefined;
}

/** Loads the page that holds an object. If that is not known, it tries one after the other. */
export async function loadPageOf({ file, model }: Editor, id: string): Promise<Layer | undefined> {
  const known = pageHolding(model, id);
  for (const page of known ? [known.id] : file.children(ROOT)) {
    if (file.isLoaded(id)) break;
    await file.loadPage(page);
  }
  return pageHolding(model, id);
}

export async function loadAllPages(file: ArtelFile): Promise<void> {
  for (const page of file.children(ROOT)) await file.loadPage(page);
}
