// Finding components and styles, which in a large file may lie on pages that are not loaded.
import { type ArtelFile, ROOT } from "@artel/client";
import { useEffect, useMemo, useState } from "react";
import type { Layer } from "../document/layer";
import type { Model } from "../document/model";
import { asString } from "../document/values";
import { useEditor, useEditorState } from "../editor/context";
import type { Editor } from "../editor/editor";
import { describeError } from "../editor/words";

/** The hidden page that the server moves deleted components to. */
const DELETED_COMPONENTS = "0:4294967295";
const LISTING = new Set<unknown>(["component", "componentSet", "page", "style"]);

/** Walks the file once, and then follows its changes. */
class Catalogue {
  /** Replaced whenever a list of components or styles might read differently. */
  ids: readonly string[] = [];
  readonly #found = new Set<string>();
  readonly #file: ArtelFile;

  constructor(file: ArtelFile) {
    this.#file = file;
    const all = [ROOT];
    for (const id of all) for (const child of file.children(id)) all.push(child);
    this.note(all);
    file.on("change", ({ created, changed, moved, deleted }) => {
      for (const ids of [created, changed, moved, deleted]) this.note(ids);
    });
  }

  note(ids: readonly string[]): void {
    let differs = false;
    for (const id of ids) {
      const type = this.#file.get(id)?.props.type;
      if (type === "component" || type === "style") this.#found.add(id);
      else if (this.#found.delete(id)) differs = true;
      differs ||= LISTING.has(type);
    }
    if (differs) this.ids = [...this.#found];
  }
}

const catalogues = new WeakMap<ArtelFile, Catalogue>();

function catalogueOf(file: ArtelFile): Catalogue {
  const catalogue = catalogues.get(file) ?? new Catalogue(file);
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
export function useDefinitions(
  type: "component" | "style",
  everywhere = true,
): Loading & { layers: readonly Layer[] } {
  const editor = useEditor();
  const { elsewhere, ...loading } = useLibrary(everywhere);
  const catalogue = catalogueOf(editor.file);
  useEffect(() => {
    // Those whose parent is unknown cannot be reached by walking the file.
    catalogue.note(elsewhere);
    editor.update({});
  }, [editor, catalogue, elsewhere]);
  const ids = useEditorState(() => catalogue.ids);
  const layers = useMemo(
    () => editor.model.layers(ids).filter((layer) => layer.type === type),
    [editor, ids, type],
  );
  return { ...loading, layers };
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
