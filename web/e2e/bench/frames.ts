import { setTimeout as sleep } from "node:timers/promises";
import { type ArtelFile, openFile } from "@artel/client";
import type { Page } from "playwright-core";
import type { Measure, Timing } from "./figure";

const MOVES = 180;
const MOVE_MS = 1000 / 60;
const LEAST_OBJECTS = 40_000;
const OTHERS = 3;

const VIEWS = [
  { name: "at 100%", zoom: 1, goal: 16, crowd: false },
  { name: "zoomed out", zoom: undefined, goal: 33, crowd: false },
  { name: "at 100%, three others dragging", zoom: 1, goal: 16, crowd: true },
] as const;
const GESTURES = ["panning", "dragging"] as const;

export const FRAME_ROWS = VIEWS.flatMap(({ name }) => GESTURES.map((gesture) => rowOf(gesture, name)));

function rowOf(gesture: string, view: string): string {
  return `frames: ${gesture} ${view}`;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
  tdur?: number;
}

/** Moves the mouse 60 times a second. Gives the 95th percentile of the main thread's work per frame, from a trace. */
async function timeFrames(page: Page, move: (step: number) => Promise<unknown>): Promise<Timing> {
  const browser = page.context().browser();
  const timeline = "disabled-by-default-devtools.timeline";
  // Without the first, Chromium also records all its default categories, which is work for the page.
  await browser?.startTracing(page, { categories: ["-*", timeline, `${timeline}.frame`] });
  // A hand does not wait for the page.
  const moves: Promise<unknown>[] = [];
  const start = performance.now();
  for (let step = 0; step < MOVES; step++) {
    moves.push(move(step));
    await sleep(Math.max(0, start + (step + 1) * MOVE_MS - performance.now()));
  }
  await Promise.all(moves);

  const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  const marks = events.filter(({ name }) => name === "BeginMainThreadFrame").sort((a, b) => a.ts - b.ts);
  const [main] = marks;
  const tasks = events.filter(
    ({ name, pid, tid }) => name === "RunTask" && pid === main?.pid && tid === main.tid,
  );
  if (tasks.length === 0) throw new Error("The trace holds no tasks");
  const frames = marks
    .slice(1)
    .map((end, at) => tasks.filter(({ ts }) => ts > (marks[at]?.ts ?? 0) && ts <= end.ts));
  const p95 = (key: "dur" | "tdur"): number => {
    const work = frames.map((frame) => frame.reduce((sum, task) => sum + (task[key] ?? 0) / 1000, 0));
    return work.sort((a, b) => a - b)[Math.floor(work.length * 0.95)] ?? Number.NaN;
  };
  return { ms: p95("dur"), cpu: p95("tdur") };
}

/** Times panning and dragging on the open page, which `artel generate` made. */
export async function timeInteraction(
  page: Page,
  others: { server: string; key: string; file: string },
  measure: Measure,
): Promise<void> {
  const objects = await page.evaluate(() => {
    const { file } = window.artel;
    const count = (id: string): number => file.children(id).reduce((sum, child) => sum + count(child), 1);
    return count(file.pages[0]?.id ?? "");
  });
  if (objects < LEAST_OBJECTS) throw new Error(`The page has only ${objects} objects`);
  const [board = "", screen = "", ...neighbours] = await page.evaluate(() => {
    const { file } = window.artel;
    const boards = file.children(file.pages[0]?.id ?? "");
    const holdsScreens = (id: string): boolean =>
      file.get(file.children(id)[0] ?? "")?.props.type === "frame";
    const board = boards.slice(boards.length >> 1).find(holdsScreens) ?? "";
    return [board, ...file.children(board)];
  });
  const settle = async (): Promise<void> => {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await page.locator('.canvas canvas[data-painted="true"]').waitFor();
    await untilIdle(page);
  };
  const look = async (zoom: number | undefined): Promise<void> => {
    const layers = `artel.editor.model.layers(${JSON.stringify([screen])})`;
    await page.evaluate(
      zoom ? `artel.editor.zoomToFit(${layers}); artel.editor.zoomTo(${zoom})` : "artel.editor.zoomToFit()",
    );
    await page.mouse.move(640, 400);
    await settle();
  };
  const pan = (): Promise<Timing> =>
    timeFrames(page, (step) => page.mouse.wheel(step < MOVES / 2 ? 24 : -24, step < MOVES / 2 ? 8 : -8));
  const drag = async (dragged: string): Promise<Timing> => {
    const place = (): Promise<unknown> => page.evaluate((id) => window.artel.file.get(id)?.props.x, dragged);
    const [x, y] = await grip(page, dragged);
    const before = await place();
    await page.mouse.move(x, y);
    await page.mouse.down();
    // During a drag, Playwright's own mouse runs two scripts in the page for each move.
    const session = await page.context().newCDPSession(page);
    const held = { type: "mouseMoved", button: "left", buttons: 1 } as const;
    const timing = await timeFrames(page, (step) =>
      session.send("Input.dispatchMouseEvent", { ...held, x: x + 4 + step, y: y + 20 * Math.sin(step / 8) }),
    );
    await session.detach();
    await page.mouse.up();
    if ((await place()) === before) throw new Error("The drag moved nothing");
    await page.evaluate("artel.file.undo(), artel.editor.select([]), artel.file.saved()");
    return timing;
  };

  for (const { name, zoom, goal, crowd } of VIEWS) {
    for (const gesture of GESTURES) {
      await measure(rowOf(gesture, name), goal, async () => {
        const files = await Promise.all(Array.from({ length: crowd ? OTHERS : 0 }, () => openFile(others)));
        await look(zoom);
        const stops = files.map((file, at) => keepDragging(file, neighbours[at] ?? ""));
        try {
          // From afar a screen is too small to take hold of, so its whole board is dragged.
          return await (gesture === "panning" ? pan() : drag(zoom ? screen : board));
        } finally {
          for (const stop of stops) stop();
          await Promise.all(files.map((file) => file.saved().then(() => file.close())));
        }
      });
    }
  }
}

/** Selects a layer, and finds a spot on it that no handle or name covers. */
async function grip(page: Page, id: string): Promise<[number, number]> {
  const box = await page.evaluate<{ x: number; y: number; width: number; height: number }>(
    `artel.editor.select(["${id}"]), artel.editor.model.bounds(artel.editor.selected)`,
  );
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return page.evaluate((box): [number, number] => {
    const { x, y, zoom } = window.artel.editor.state.camera;
    const canvas = document.querySelector(".canvas");
    const { left = 0, top = 0 } = canvas?.getBoundingClientRect() ?? {};
    for (const across of [0.5, 0.7, 0.85]) {
      for (const down of [0.5, 0.3, 0.7]) {
        const spot: [number, number] = [
          Math.round(left + x + (box.x + box.width * across) * zoom),
          Math.round(top + y + (box.y + box.height * down) * zoom),
        ];
        if (document.elementFromPoint(...spot) === canvas) return spot;
      }
    }
    throw new Error("The layer is covered");
  }, box);
}

/** Lets the work end that opening or zooming left for idle time. */
async function untilIdle(page: Page): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  for (let [tries, before] = [0, -1]; tries < 30; tries++) {
    const { metrics } = await session.send("Performance.getMetrics");
    const seconds = metrics.find(({ name }) => name === "TaskDuration")?.value ?? 0;
    if (seconds - before < 0.01) break;
    before = seconds;
    await sleep(1200);
  }
  await session.detach();
}

function keepDragging(file: ArtelFile, id: string): () => void {
  const home = Number(file.get(id)?.props.x);
  file.presence.set({ page: file.pages[0]?.id, selection: [id] });
  const timer = setInterval(() => {
    const x = Math.round(home + 60 * Math.sin(performance.now() / 300));
    file.edit((tx) => tx.set(id, { x }));
    file.presence.set({ cursor: { x, y: 100 } });
  }, 16);
  return () => {
    clearInterval(timer);
    file.edit((tx) => tx.set(id, { x: home }));
  };
}
