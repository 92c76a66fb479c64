import type { PropsInput, ValueInput } from "@artel/client";
import { beforeEach, expect, test } from "vitest";
import type { Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();
let tab: Tab;

beforeEach(async () => {
  [tab] = await world.join(await world.server.createFile(), "Ada");
});

const solid = (color: string): ValueInput => [{ type: "solid", color }];
const box = (x: number, y: number, width: number, height: number): PropsInput => ({ x, y, width, height });

function create(props: PropsInput, parent?: string): Promise<string> {
  return tab.page.evaluate((json) => {
    const { file } = window.artel;
    let id = "";
    file.edit((tx) => {
      id = tx.create({ parent: file.pages[0]?.id, ...JSON.parse(json) });
    });
    return id;
  }, JSON.stringify({ props, parent }));
}

function set(id: string, props: PropsInput): Promise<void> {
  return tab.page.evaluate(
    ({ id, json }) => void window.artel.file.edit((tx) => tx.set(id, JSON.parse(json))),
    { id, json: JSON.stringify(props) },
  );
}

test("instances follow their component, under their overrides", async () => {
  const dot = await create({ type: "component", ...box(0, 0, 40, 40) });
  const paint = await create({ type: "rectangle", ...box(0, 0, 40, 40), fills: solid("#ff0000") }, dot);
  const card = await create({ type: "component", ...box(100, 0, 80, 80), fills: solid("#ffffff") });
  const nested = await create({ type: "instance", component: dot, ...box(0, 0, 40, 40) }, card);
  await create({ type: "instance", component: card, ...box(200, 0, 80, 80) });
  const override = { [`override/${nested};${paint}/fills`]: solid("#0000ff") };
  await create({ type: "instance", component: card, ...box(300, 0, 80, 80), ...override });
  expect(await tab.colorAt([220, 20])).toBe("#ff0000");
  expect(await tab.colorAt([260, 60])).toBe("#ffffff");

  await set(paint, { fills: solid("#00ff00") });
  await create({ type: "rectangle", ...box(40, 40, 40, 40), fills: solid("#000000") }, card);
  expect(await tab.colorAt([220, 20])).toBe("#00ff00");
  expect(await tab.colorAt([320, 20])).toBe("#0000ff");
  expect(await tab.colorAt([360, 60])).toBe("#000000");
});

test("dangling, recursive and explosive instances are placeholders", async () => {
  await create({ type: "instance", component: "9:9", ...box(0, 0, 80, 80) });
  const loop = await create({ type: "component", ...box(100, 0, 80, 80) });
  await create({ type: "instance", component: loop, ...box(0, 0, 80, 80) }, loop);
  let component = await create({ type: "component", hidden: true });
  for (let level = 0; level < 4; level++) {
    const outer = await create({ type: "component", hidden: true });
    for (let copy = 0; copy < 13; copy++) await create({ type: "instance", component }, outer);
    component = outer;
  }
  await create({ type: "instance", component, ...box(200, 0, 80, 80) });
  for (const x of [40, 140, 240]) expect(await tab.colorAt([x, 15])).toMatch(/^#9...ff$/);
});

test("draws geometry, glyphs, gradients and masks", async () => {
  const fills = solid("#ff0000");
  const fillGeometry = [{ path: "M0 0L10 0L0 10Z" }];
  await create({ type: "vector", ...box(0, 0, 100, 100), geometrySize: [10, 10], fillGeometry, fills });
  expect([await tab.colorAt([30, 30]), await tab.colorAt([70, 70])]).toEqual(["#ff0000", "none"]);

  const glyphs = { outlines: ["M0 0H1V-1H0Z"], placed: [[0, 10, 50, 40, 0]] };
  await create({ type: "text", ...box(100, 0, 100, 100), text: ".", glyphs, fills });
  expect([await tab.colorAt([130, 30]), await tab.colorAt([130, 70])]).toEqual(["#ff0000", "none"]);

  const stops = ["#000000", "#ffffff"].map((color, at) => ({ offset: 0.4 + at * 0.2, color }));
  await create({
    type: "rectangle",
    ...box(200, 0, 100, 100),
    fills: [{ type: "linear", from: [0, 0], to: [1, 0], stops }],
  });
  expect([await tab.colorAt([220, 50]), await tab.colorAt([280, 50])]).toEqual(["#000000", "#ffffff"]);

  const group = await create({ type: "group", x: 300 });
  await create({ type: "ellipse", ...box(0, 0, 100, 100), mask: true, fills: solid("#000000") }, group);
  await create({ type: "rectangle", ...box(0, 0, 100, 100), fills }, group);
  expect([await tab.colorAt([350, 50]), await tab.colorAt([305, 5])]).toEqual(["#ff0000", "none"]);
});

test("draws clipping, strokes, shadows, blending and blurs", async () => {
  const [red, blue] = [solid("#ff0000"), solid("#0000ff")];
  const frame = await create({ type: "frame", ...box(0, 0, 50, 50), clip: true });
  await create({ type: "rectangle", ...box(0, 0, 90, 50), fills: red }, frame);
  const stroke = { strokes: blue, strokeWidth: 20, strokeAlign: "outside" };
  await create({ type: "rectangle", ...box(120, 0, 50, 50), ...stroke });
  const effects = [{ type: "dropShadow", color: "#00ff00", x: 0, y: 60, blur: 4 }];
  await create({ type: "rectangle", ...box(200, 0, 50, 50), fills: red, effects });
  const group = await create({ type: "group", x: 260, effects });
  await create({ type: "ellipse", ...box(0, 0, 50, 50), fills: red }, group);
  await create({ type: "rectangle", ...box(320, 0, 50, 50), fills: red });
  await create({ type: "rectangle", ...box(320, 0, 50, 50), fills: blue, blendMode: "screen" });
  await create({ type: "rectangle", ...box(0, 200, 100, 100), fills: red });
  await create({ type: "rectangle", ...box(100, 200, 100, 100), fills: blue });
  const glass = { fills: solid("#ffffff01"), effects: [{ type: "backgroundBlur", blur: 20 }] };
  await create({ type: "rectangle", ...box(50, 225, 100, 50), ...glass });

  expect([await tab.colorAt([40, 25]), await tab.colorAt([60, 25])]).toEqual(["#ff0000", "none"]);
  expect([await tab.colorAt([105, 25]), await tab.colorAt([125, 25])]).toEqual(["#0000ff", "none"]);
  expect([await tab.colorAt([225, 85]), await tab.colorAt([285, 85])]).toEqual(["#00ff00", "#00ff00"]);
  expect(await tab.colorAt([345, 25])).toBe("#ff00ff");
  expect(await tab.colorAt([99, 210])).toBe("#ff0000");
  expect(await tab.colorAt([99, 250])).toMatch(/^#[78].0.[78].$/);
});

test("plays a video fill", async () => {
  const hash = await tab.page.evaluate(async () => {
    const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
    const recorder = new MediaRecorder(context.canvas.captureStream(), { mimeType: "video/webm" });
    const parts: Blob[] = [];
    recorder.addEventListener("dataavailable", ({ data }) => data.size > 0 && parts.push(data));
    recorder.start(50);
    for (const color of ["#ff0000", "#0000ff"]) {
      for (const enough = parts.length + 5; parts.length < enough; await new Promise(requestAnimationFrame)) {
        context.fillStyle = color;
        context.fillRect(0, 0, 300, 150);
      }
    }
    recorder.stop();
    await new Promise((stopped) => recorder.addEventListener("stop", stopped));
    return (await window.artel.file.addAsset(new Blob(parts, { type: "video/webm" }))).hash;
  });
  await create({ type: "rectangle", ...box(0, 0, 100, 100), fills: [{ type: "video", hash }] });
  for (const color of [/^#[ef].[01].[01].$/, /^#[01].[01].[ef].$/])
    await expect.poll(() => tab.colorAt([50, 50])).toMatch(color);
});

/** Makes, changes, moves and deletes layers at random, a few in each frame, and pans now and then. */
function scramble(first: number): Promise<void> {
  return tab.page.evaluate(async (first) => {
    const { file } = window.artel;
    let seed = first;
    const below = (limit: number): number => {
      seed = (seed * 48271) % 2147483647;
      return seed % limit;
    };
    const paint = (): ValueInput => [
      { type: "solid", color: `#${(below(0xefffff) + 0x100000).toString(16)}` },
    ];
    const page = file.pages[0]?.id ?? "";
    const place = (): PropsInput => ({ x: below(300) - 50, y: below(300) - 50 });
    const size = (): PropsInput => ({ width: 20 + below(300), height: 20 + below(300), fills: paint() });
    const changes: ((id: string) => PropsInput)[] = [
      place,
      size,
      () => ({ rotation: below(90), strokes: paint(), strokeWidth: below(12) }),
      () => ({ hidden: below(4) === 0, opacity: 0.5 + below(2) / 2 }),
      // A mask on the page itself could hide everything.
      (id) => ({ mask: file.get(id)?.parent !== page && below(2) === 0, clip: below(2) === 0 }),
      () => ({ effects: [{ type: below(3) ? "dropShadow" : "blur", color: "#000000", x: 20, blur: 8 }] }),
    ];
    const all = (id: string): string[] => file.children(id).flatMap((child) => [child, ...all(child)]);
    for (let step = 0; step < 25; step++) {
      file.edit((tx) => {
        const ids = all(page);
        const pick = (): string => ids[below(ids.length || 1)] ?? page;
        const type = ["frame", "group", "ellipse"][below(3)] ?? "";
        tx.create({ parent: below(2) ? page : pick(), props: { type, ...place(), ...size() } });
        if (ids.length === 0) return;
        for (const id of [pick(), pick()]) tx.set(id, changes[below(changes.length)]?.(id) ?? {});
        if (step % 5 === 0) tx.move(pick(), { parent: page, index: 0, props: { mask: false } });
        else if (step % 7 === 0) tx.delete(pick());
      });
      const pan = { deltaX: below(41) - 20, deltaY: below(41) - 20, bubbles: true };
      if (step % 3 === 0) document.querySelector(".canvas")?.dispatchEvent(new WheelEvent("wheel", pan));
      await new Promise(requestAnimationFrame);
    }
  }, first);
}

/** The red of each of the canvas's pixels, as it would look on grey. */
async function pixels(): Promise<Buffer> {
  await tab.ready();
  const text = await tab.page.evaluate(() => {
    const canvas = document.querySelector(".canvas canvas") as HTMLCanvasElement;
    const { data = [] } = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height) ?? {};
    const red = (at: number): number => 128 + (((data[at] ?? 0) - 128) * (data[at + 3] ?? 0)) / 255;
    return btoa(
      Array.from({ length: data.length / 4 }, (_, at) => String.fromCharCode(red(at * 4))).join(""),
    );
  });
  return Buffer.from(text, "base64");
}

test("after edits and pans, the canvas is as if it had been drawn afresh", async () => {
  for (const seed of [7, 1009, 50_021]) {
    await scramble(seed);
    const edited = await pixels();
    await tab.page.locator(".canvas canvas").dispatchEvent("contextrestored");
    const fresh = await pixels();
    expect(new Set(fresh).size).toBeGreaterThan(50);
    // Edges are smoothed a little differently where a cell ends.
    expect(fresh.filter((value, at) => Math.abs(value - (edited[at] ?? 0)) > 48).length).toBeLessThan(20);
  }
});

test("a frame shows its content while it keeps moving, and takes changes to it", async () => {
  const frame = await create({ type: "frame", ...box(0, 0, 200, 200), clip: true, fills: solid("#ffffff") });
  const inside = await create({ type: "ellipse", ...box(50, 50, 100, 100), fills: solid("#fe0000") }, frame);
  await tab.colorAt([0, 0]);
  const [x, y] = await tab.onScreen([100, 100]);
  const seen = await tab.page.evaluate(
    async ({ frame, inside, x, y }) => {
      const canvas = document.querySelector(".canvas canvas") as HTMLCanvasElement;
      const { left, top } = canvas.getBoundingClientRect();
      const reds: unknown[] = [];
      for (let step = 1; step <= 16; step++) {
        window.artel.file.edit((tx) => {
          tx.set(frame, { x: step * 20 });
          if (step === 9) tx.set(inside, { fills: [{ type: "solid", color: "#100000" }] });
        });
        // A slow machine may need several frames to draw one step.
        const red = (): unknown =>
          canvas.getContext("2d")?.getImageData(x - left + step * 20 + 45, y - top, 1, 1).data[0];
        const wanted = step < 9 ? 0xfe : 0x10;
        for (let tries = 0; tries < 100 && red() !== wanted; tries++)
          await new Promise(requestAnimationFrame);
        reds.push(red());
      }
      return reds;
    },
    { frame, inside, x, y },
  );
  expect(seen).toEqual([...Array(8).fill(0xfe), ...Array(8).fill(0x10)]);
  expect([await tab.colorAt([310, 100]), await tab.colorAt([330, 100])]).toEqual(["none", "#ffffff"]);
});

test("no property value breaks the canvas or the panels", async () => {
  const types = [
    "frame",
    "group",
    "rectangle",
    "ellipse",
    "line",
    "vector",
    "text",
    "instance",
    "constructor",
  ];
  const keys =
    `name x width height rotation skew opacity blendMode fills strokes strokeWidth strokeDash cornerRadius
    clip mask effects fillGeometry strokeGeometry geometrySize path text fontFamily fontSize lineHeight letterSpacing
    textRuns glyphs component override/1:1/fills maskType strokeAlign strokeCap mirrored unheardOf`.split(
      /\s+/,
    );
  const paints = [
    "solid",
    "linear",
    "radial",
    "angular",
    "image",
    "dropShadow",
    "innerShadow",
    "blur",
    "backgroundBlur",
  ];
  const values: ValueInput[] = [
    null,
    true,
    -1e300,
    1e300,
    0,
    "",
    "M0 0L1L2 2A0 0 0 1 1 0 0Z1 2e",
    "url(x)",
    [[]],
    [null, -1],
    { value: -9 },
  ];
  for (const bad of [...values]) {
    const fields = {
      color: bad,
      stops: [{ offset: bad, color: bad }],
      from: [bad, bad],
      to: bad,
      blur: bad,
      spread: bad,
    };
    values.push(
      paints.map((type) => ({ type, ...fields, hash: bad, path: bad })),
      { outlines: [bad], placed: [[0, bad, bad, bad]] },
    );
  }
  const good = { ...box(0, 0, 50, 50), text: "Text", fills: solid("#00ff00"), strokes: solid("#00ff00") };
  await create({ type: "rectangle", name: "Witness", ...box(400, 400, 50, 50), fills: solid("#ff0000") });

  const ids: string[] = [];
  for (const type of types) ids.push(await create({ type, ...good }));
  await tab.drag([100, 100], [10, 10]);
  await tab.page.evaluate(async (json) => {
    const { ids, keys, values, good } = JSON.parse(json);
    const { file } = window.artel;
    for (const value of values) {
      // All the keys at once would hide most of them behind a zero size or opacity.
      for (let part = 0; part < 3; part++) {
        const props = keys.map((key: string, at: number) => [key, at % 3 === part ? value : good[key]]);
        file.edit((tx) => {
          for (const id of ids) tx.set(id, Object.fromEntries(props));
        });
        await new Promise(requestAnimationFrame);
      }
    }
  }, JSON.stringify({ ids, keys, values, good }));
  await tab.press("Delete");
  expect(await tab.tree()).toBe("Witness");
  await tab.drag([425, 425], [525, 425]);
  expect([await tab.colorAt([425, 425]), await tab.colorAt([525, 425])]).toEqual(["none", "#ff0000"]);
});

test("the layers panel renders only the rows in view", async () => {
  await tab.page.evaluate(() => {
    const { file } = window.artel;
    file.edit((tx) => {
      for (let at = 0; at < 5000; at++) {
        tx.create({
          parent: file.pages[0]?.id ?? "",
          props: { type: "rectangle", name: `${at}`, x: at * 60, width: 50, height: 50 },
        });
      }
    });
  });
  await tab.row("4999").waitFor();
  await tab.click([25, 25]);
  await tab.row("0").waitFor();
  expect(await tab.page.getByRole("treeitem").count()).toBeLessThan(60);
});
