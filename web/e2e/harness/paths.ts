import { join } from "node:path";

export const REPOSITORY: string = join(import.meta.dirname, "../../..");

/** A small design of our own: a frame, an image, text, a vector and an instance. */
export const CARD_FIG: string = join(REPOSITORY, "crates/formats/tests/fixtures/card.fig");

/** A real Figma file if the samples are at hand. */
export const SAMPLE_FIG: string = process.env.ARTEL_SAMPLES
  ? join(process.env.ARTEL_SAMPLES, "fig/automotive-media1.fig")
  : CARD_FIG;
