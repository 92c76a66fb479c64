import type { ArtelFile } from "@artel/client";
import { isHash } from "../document/values";
import { register, release } from "./images";
import type { Picture } from "./paints";

const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [1000, 30_000];
/** A video that has not been drawn for this long is out of view, and stops. */
const UNSEEN_MS = 1000;

interface Player {
  video: HTMLVideoElement;
  picture?: Picture;
  usedAt: number;
}

/** A file's videos. They play silently, in a loop, while they are in view. */
export class Videos {
  readonly #file: ArtelFile;
  readonly #redraw: (hash: string) => void;
  readonly #signal: AbortSignal;
  readonly #players = new Map<string, Player>();
  readonly #waits = new Map<string, number>();
  readonly #still = matchMedia("(prefers-reduced-motion: reduce)");

  constructor(file: ArtelFile, redraw: (hash: string) => void, signal: AbortSignal) {
    this.#file = file;
    this.#redraw = redraw;
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      for (const { video, picture } of this.#players.values()) {
        release(picture);
        video.removeAttribute("src");
        video.load();
      }
    });
  }

  get(hash: string): Picture | undefined {
    if (!isHash(hash)) return undefined;
    const player = this.#players.get(hash) ?? this.#open(hash);
    const { video } = player;
    player.usedAt = performance.now();
    if (video.videoWidth === 0) return undefined;
    if (video.paused && !this.#still.matches) video.play().catch(() => undefined);
    player.picture ??= register(Object.assign(video, { width: video.videoWidth, height: video.videoHeight }));
    return player.picture;
  }

  #open(hash: string): Player {
    const signal = this.#signal;
    const video = document.createElement("video");
    const player: Player = { video, usedAt: 0 };
    this.#players.set(hash, player);
    Object.assign(video, {
      muted: true,
      loop: true,
      playsInline: true,
      preload: "auto",
      crossOrigin: "anonymous",
    });

    const showFrame = (): void => {
      if (signal.aborted) return;
      this.#waits.delete(hash);
      if (performance.now() - player.usedAt > UNSEEN_MS) video.pause();
      this.#redraw(hash);
      video.requestVideoFrameCallback(showFrame);
    };
    // The upload may not have finished, or the signed address may have expired.
    const retry = (): void => {
      const wait = this.#waits.get(hash) ?? FIRST_WAIT_MS;
      this.#waits.set(hash, Math.min(wait * 2, LONGEST_WAIT_MS));
      setTimeout(() => {
        release(player.picture);
        this.#players.delete(hash);
        this.#redraw(hash);
      }, wait);
    };
    video.addEventListener("loadeddata", showFrame, { signal, once: true });
    video.addEventListener("error", retry, { signal, once: true });
    this.#file.assetUrl(hash).then((url) => {
      if (!signal.aborted) video.src = url;
    }, retry);
    return player;
  }
}
