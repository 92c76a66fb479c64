import type { ArtelFile } from "@artel/client";
import { create } from "zustand";
import { api } from "../api";
import { DEFAULT_FAMILY } from "../document/text";
import { openCache } from "./images";

interface TeamFont {
  hash: string;
  family: string;
  weight: number;
  italic: boolean;
}

const RETRY_MS = 15_000;
/** Text in an unknown family has the list read again, as a colleague may just have uploaded it. */
const RELIST_MS = 500;
const families = create<readonly string[] | undefined>(() => undefined);
const open = new Set<Fonts>();

/** The font families of the open file's team, once they are known. */
export function useTeamFonts(): readonly string[] | undefined {
  return families();
}

export async function refreshTeamFonts(): Promise<void> {
  await Promise.all([...open].map((fonts) => fonts.list()));
}

/** Resolves after the first attempt to fetch each of a family's faces. */
export async function loadTeamFont(family: string): Promise<void> {
  await Promise.all([...open].map((fonts) => fonts.load(family)));
}

/** The team's fonts. A family is fetched when text that uses it is first drawn. */
export class Fonts {
  readonly #file: ArtelFile;
  readonly #arrived: () => void;
  readonly #signal: AbortSignal;
  readonly #wanted = new Set<string>();
  readonly #requested = new Map<string, Promise<void>>();
  #listed: readonly TeamFont[] = [];
  #timer: number | undefined;

  constructor(file: ArtelFile, arrived: () => void, signal: AbortSignal) {
    this.#file = file;
    this.#arrived = arrived;
    this.#signal = signal;
    open.add(this);
    signal.addEventListener("abort", () => {
      open.delete(this);
      families.setState(undefined, true);
    });
    void this.list();
  }

  want(family: string): void {
    if (this.#wanted.has(family)) return;
    this.#wanted.add(family);
    this.#loadWanted();
    const known = !family || family === DEFAULT_FAMILY || this.#listed.some((font) => font.family === family);
    if (!known) this.#listIn(RELIST_MS);
  }

  async load(family: string): Promise<void> {
    this.want(family);
    await Promise.all(this.#listed.map((font) => font.family === family && this.#requested.get(font.hash)));
  }

  #listIn(delay: number): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#signal.aborted || this.list(), delay);
  }

  #loadWanted(): void {
    for (const font of this.#listed) {
      if (!this.#wanted.has(font.family) || this.#requested.has(font.hash)) continue;
      this.#requested.set(font.hash, this.#load(font));
    }
  }

  async list(): Promise<void> {
    const { id } = this.#file;
    const key = `/files/${id}/fonts`;
    const cache = await openCache();
    let fonts: TeamFont[] | undefined = await api.all("/files/{id}/fonts", { id }).catch(() => undefined);
    if (fonts) await cache?.put(key, Response.json(fonts)).catch(() => undefined);
    else
      fonts = await cache
        ?.match(key)
        .then((kept) => kept?.json())
        .catch(() => undefined);
    if (this.#signal.aborted) return;
    if (!fonts) {
      this.#listIn(RETRY_MS);
      return;
    }
    this.#listed = fonts;
    families.setState([...new Set(fonts.map(({ family }) => family))].sort(), true);
    this.#loadWanted();
  }

  async #load(font: TeamFont): Promise<void> {
    const bytes = await this.#fetch(font.hash).catch(() => undefined);
    if (!bytes) {
      setTimeout(() => this.#signal.aborted || this.#load(font), RETRY_MS);
      return;
    }
    const face = new FontFace(font.family, bytes, {
      weight: String(font.weight),
      style: font.italic ? "italic" : "normal",
    });
    // A font that the browser rejects leaves its text in the bundled one.
    if (!(await face.load().catch(() => undefined)) || this.#signal.aborted) return;
    document.fonts.add(face);
    this.#signal.addEventListener("abort", () => document.fonts.delete(face));
    this.#arrived();
  }

  async #fetch(hash: string): Promise<ArrayBuffer | undefined> {
    const key = `/files/${this.#file.id}/fonts/${hash}`;
    const cache = await openCache();
    const kept = await cache?.match(key).catch(() => undefined);
    if (kept) return kept.arrayBuffer();
    const response = await fetch(await this.#file.assetUrl(hash, { font: true }), { credentials: "omit" });
    if (!response.ok) return undefined;
    const bytes = await response.arrayBuffer();
    await cache?.put(key, new Response(bytes)).catch(() => undefined);
    return bytes;
  }
}
