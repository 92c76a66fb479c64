// The starter file: a short guide, two screens of a walking app, and the components and styles they are made of.

import type { PropsInput, Transaction } from "@artel/client";
import { createShelf } from "../actions/pages";
import { SET_LOOK } from "../components/mains";
import { SHELF } from "../components/styles";
import { fitText } from "../document/fit";

type Rect = readonly [x: number, y: number, width: number, height: number];

const COLOURS = {
  Brand: "#0f766e",
  Sun: "#f59e0b",
  Ink: "#14211f",
  Muted: "#5b6b68",
  Mist: "#e7f3f0",
  Paper: "#ffffff",
};
const FONTS = {
  Title: { fontSize: 32, fontWeight: 700, fontStyle: "Bold", lineHeight: { value: 38, unit: "px" } },
  Label: { fontSize: 17, fontWeight: 600, fontStyle: "Semi Bold", lineHeight: { value: 22, unit: "px" } },
  Body: { fontSize: 15, fontWeight: 400, fontStyle: "Regular", lineHeight: { value: 22, unit: "px" } },
};
const SHADOW = { effects: [{ type: "dropShadow", color: "#14211f1f", x: 0, y: 4, blur: 16, spread: 0 }] };
const STEPS = [
  ["Draw", "Press R, O, F or T, then drag. Press ? for all the shortcuts."],
  ["Change a component", "Round the corners of a Button below. The screens follow."],
  ["Change a style", "Click an empty spot, then edit the colour Brand in the panel."],
  ["Work together", "Choose Share, or open this file in a second window."],
  ["Bring your own", "Drop a Figma file on the list of files, or an image on this page."],
] as const;
const WALKS = [
  ["Heron Lake loop", "6 km, easy"],
  ["Old quarry ridge", "11 km, steep"],
  ["Birch valley", "8 km, shaded"],
] as const;

/** Makes layers that are linked to the file's styles. */
class Pen {
  readonly #tx: Transaction;
  readonly #styles = new Map<string, string>();

  constructor(tx: Transaction) {
    this.#tx = tx;
    const parent = createShelf(tx, SHELF);
    const add = (styleType: string, name: string, value: PropsInput): unknown =>
      this.#styles.set(name, tx.create({ parent, props: { type: "style", styleType, name, ...value } }));
    for (const [name, color] of Object.entries(COLOURS))
      add("fill", name, { fills: [{ type: "solid", color }] });
    for (const [name, font] of Object.entries(FONTS)) add("text", name, font);
    add("effect", "Raised", SHADOW);
  }

  get raised(): PropsInput {
    return { ...SHADOW, effectStyle: this.#styles.get("Raised") };
  }

  fill(colour: keyof typeof COLOURS): PropsInput {
    return { fills: [{ type: "solid", color: COLOURS[colour] }], fillStyle: this.#styles.get(colour) };
  }

  add(
    parent: string,
    type: string,
    name: string,
    [x, y, width, height]: Rect,
    props: PropsInput = {},
  ): string {
    return this.#tx.create({ parent, props: { type, name, x, y, width, height, ...props } });
  }

  text(
    parent: string,
    text: string,
    [x, y, width]: readonly [number, number, number],
    font: keyof typeof FONTS,
    colour: keyof typeof COLOURS,
    more: PropsInput = {},
  ): string {
    const look = { ...FONTS[font], textStyle: this.#styles.get(font), ...this.fill(colour) };
    const props = { type: "text", text, x, y, width, autoHeight: true, ...look, ...more };
    return this.#tx.create({ parent, props: { ...props, ...fitText(props) } });
  }

  /** `texts` overrides the characters of inner layers, by their ids. */
  instance(
    parent: string,
    name: string,
    component: string,
    x: number,
    y: number,
    texts: Record<string, string> = {},
  ): void {
    const overrides = Object.entries(texts).map(([id, text]) => [`override/${id}/text`, text]);
    this.#tx.create({
      parent,
      props: { type: "instance", name, component, x, y, ...Object.fromEntries(overrides) },
    });
  }
}

export function drawStarter(tx: Transaction, page: string): void {
  const pen = new Pen(tx);
  tx.set(page, { name: "Walks", background: "#e6eae9" });
  const board = (name: string, x: number, width: number): string =>
    pen.add(page, "frame", name, [x, 0, width, 720], { ...pen.fill("Paper"), cornerRadius: 28, clip: true });

  const kit = drawKit(
    pen,
    pen.add(page, "frame", "Components", [0, 780, 1220, 212], { ...pen.fill("Paper"), cornerRadius: 28 }),
  );

  const detail = board("Walk", 860, 360);
  drawLandscape(pen, detail, [0, 0, 360, 340], 0);
  pen.text(detail, "Heron Lake loop", [24, 368, 312], "Title", "Ink");
  const about =
    "A level path through reeds and alders, with a hide at the far shore. Go early for the herons.";
  pen.text(detail, about, [24, 416, 312], "Body", "Muted");
  pen.instance(detail, "Button", kit.primary.id, 24, 580, { [kit.primary.label]: "Start walking" });
  pen.instance(detail, "Button", kit.quiet.id, 24, 644, { [kit.quiet.label]: "Save for later" });

  const list = board("Walks", 460, 360);
  pen.text(list, "Good morning", [24, 40, 312], "Body", "Muted");
  pen.text(list, "Walks near you", [24, 64, 312], "Title", "Ink");
  drawLandscape(pen, list, [24, 124, 312, 200], 20);
  for (const [at, [name, facts]] of WALKS.entries())
    pen.instance(list, "Walk card", kit.card.id, 24, 348 + at * 92, {
      [kit.card.name]: name,
      [kit.card.facts]: facts,
    });
  pen.instance(list, "Button", kit.primary.id, 24, 644, { [kit.primary.label]: "Plan a walk" });

  const guide = board("Start here", 0, 420);
  pen.text(guide, "This file is yours to take apart", [36, 44, 348], "Title", "Ink");
  pen.text(guide, "Every edit is saved as you make it.", [36, 132, 348], "Body", "Muted");
  for (const [at, [title, body]] of STEPS.entries()) {
    const step = pen.add(guide, "frame", title, [36, 196 + at * 98, 348, 72]);
    pen.add(step, "ellipse", "Disc", [0, 0, 36, 36], pen.fill("Mist"));
    pen.text(step, String(at + 1), [0, 7, 36], "Label", "Brand", { textAlign: "center" });
    pen.text(step, title, [52, 0, 296], "Label", "Ink");
    pen.text(step, body, [52, 26, 296], "Body", "Muted");
  }
}

interface Kit {
  primary: { id: string; label: string };
  quiet: { id: string; label: string };
  card: { id: string; name: string; facts: string };
}

function drawKit(pen: Pen, board: string): Kit {
  pen.text(board, "Components", [36, 44, 300], "Title", "Ink");
  pen.text(board, "Place more of them from the Assets tab.", [36, 94, 320], "Body", "Muted");
  const set = pen.add(board, "componentSet", "Button", [464, 24, 352, 164], SET_LOOK);
  const button = (
    kind: string,
    y: number,
    back: "Brand" | "Mist",
    front: "Paper" | "Brand",
  ): Kit["primary"] => {
    const id = pen.add(set, "component", `Kind=${kind}`, [20, y, 312, 52], {
      ...pen.fill(back),
      cornerRadius: 14,
    });
    return {
      id,
      label: pen.text(id, "Button", [16, 15, 280], "Label", front, { name: "Label", textAlign: "center" }),
    };
  };
  const [primary, quiet] = [button("Primary", 20, "Brand", "Paper"), button("Quiet", 92, "Mist", "Brand")];

  const badge = pen.add(board, "component", "Badge", [884, 124, 52, 52], {
    ...pen.fill("Mist"),
    cornerRadius: 12,
    clip: true,
  });
  pen.add(badge, "ellipse", "Sun", [29, 10, 12, 12], pen.fill("Sun"));
  pen.add(badge, "ellipse", "Hill", [-16, 28, 68, 52], pen.fill("Brand"));

  const id = pen.add(board, "component", "Walk card", [884, 28, 312, 76], {
    ...pen.fill("Paper"),
    ...pen.raised,
    cornerRadius: 16,
  });
  pen.instance(id, "Badge", badge, 12, 12);
  const name = pen.text(id, "Name of the walk", [78, 15, 220], "Label", "Ink", { name: "Name" });
  const facts = pen.text(id, "Length, effort", [78, 39, 220], "Body", "Muted", { name: "Facts" });
  return { primary, quiet, card: { id, name, facts } };
}

function drawLandscape(pen: Pen, parent: string, rect: Rect, cornerRadius: number): void {
  const [, , width, height] = rect;
  const stops = ["#bfe3f2", "#fdeccb"].map((color, offset) => ({ offset, color }));
  const sky = { type: "linear", stops, from: [0.5, 0], to: [0.5, 0.8], across: [-0.3, 0] };
  const frame = pen.add(parent, "frame", "Landscape", rect, {
    fills: [sky],
    cornerRadius: cornerRadius || undefined,
    clip: true,
  });
  const hill = (x: number, y: number): Rect => [
    Math.round(x * width),
    Math.round(y * height),
    width + 80,
    height,
  ];
  pen.add(frame, "ellipse", "Sun", [width - 120, Math.round(height * 0.2), 60, 60], pen.fill("Sun"));
  pen.add(frame, "ellipse", "Far hill", hill(-0.45, 0.52), { fills: [{ type: "solid", color: "#7cc0ad" }] });
  pen.add(frame, "ellipse", "Near hill", hill(0.15, 0.68), pen.fill("Brand"));
}
