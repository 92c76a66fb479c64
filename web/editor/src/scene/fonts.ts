import type { ArtelFile } from "@artel/client";
import { create } from "zustand";
import { api } from "../api";
import { openCache } from "./images";

interface TeamFont {
  hash: string;
  family: string;
  weight: number;
  italic: boolean;
}

const RETRY_MS = 15_000;
const families = create<readonly string[]>(() => []);

/** The font families of the open file's team. */
export function useTeamFonts(): readonly string[] {
  return families();
}

/** The team's fonts. A family is fetched when text that uses it is first drawn. */
export class Fonts {
  readonly #file: ArtelFile;
  readonly #arrived: () => void;
  readonly #signal: AbortSignal;
  readonly #wanted = new Set<string>();
  #listed: readonly TeamFont[] = [];

  constructor(file: ArtelFile, arrived: () => void, signal: AbortSignal) {
    this.#file = file;
    this.#arrived = arrived;
    this.#signal = signal;
    signal.addEventListener("abort", () => families.setState([], true));
    void this.#list();
  }

  want(family: string): void {
    if (this.#wanted.has(family)) return;
    this.#wanted.add(family);
    for (const font of this.#listed) if (font.family === family) void this.#load(font);
  }

  async #list(): Promise<void> {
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
      setTimeout(() => this.#signal.aborted || this.#list(), RETRY_MS);
      return;
    }
    this.#listed = fonts;
    families.setState([...new Set(fonts.map(({ family }) => family))].sort(), true);
    for (const font of fonts) if (this.#wanted.has(font.family)) void this.#load(font);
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
