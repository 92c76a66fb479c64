import { type ArtelFile, openFile } from "@artel/client";
import type { Page } from "playwright-core";

const FRAMES = 120;
const OTHERS = 3;

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
}

/** Makes one move a frame. Gives the 95th percentile of the main thread's work per move, from a trace. */
async function timeFrames(page: Page, move: (step: number) => Promise<void>): Promise<number> {
  const browser = page.context().browser();
  await browser?.startTracing(page, {
    categories: ["disabled-by-default-devtools.timeline", "blink.user_timing"],
  });
  for (let step = 0; step <= FRAMES; step++) {
    await page.evaluate(
      () => new Promise<void>((done) => requestAnimationFrame(() => done(void performance.mark("step")))),
    );
    if (step < FRAMES) await move(step);
  }
  const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  const marks = events.filter(({ name }) => name === "step").sort((a, b) => a.ts - b.ts);
  const [main] = marks;
  const tasks = events.filter(
    ({ name, pid, tid }) => name === "RunTask" && pid === main?.pid && tid === main.tid,
  );
  if (tasks.length === 0) throw new Error("The trace holds no tasks");
  const frames = events
    .filter(({ name, pid, tid }) => name === "BeginMainThreadFrame" && pid === main?.pid && tid === main.tid)
    .map(({ ts }) => ts);
  // Some versions of Chromium don't trace frames. A step spans one or more, so it can only overstate.
  const edges = (frames.length > FRAMES ? frames : marks.map(({ ts }) => ts)).sort((a, b) => a - b);
  const work = edges.slice(1).map((end, at) => {
    const start = edges[at] ?? end;
    return tasks
      .filter(({ ts }) => ts > start && ts <= end)
      .reduce((sum, { dur = 0 }) => sum + dur / 1000, 0);
  });
  return work.sort((a, b) => a - b)[Math.floor(work.length * 0.95)] ?? Number.NaN;
}

/** Times panning and dragging on the open page, which `artel generate` made. */
export async function timeInteraction(
  page: Page,
  others: { server: string; key: string; file: string },
  report: (what: string, ms: number, goal: number) => void,
): Promise<void> {
  const screens = await page.evaluate(() => {
    const { file } = window.artel;
    const boards = file.children(file.pages[0]?.id ?? "");
    const holdsScreens = (id: string): boolean =>
      file.get(file.children(id)[0] ?? "")?.props.type === "frame";
    return file.children(boards.slice(boards.length >> 1).find(holdsScreens) ?? "");
  });
  const [screen = "", ...neighbours] = screens;
  const settle = async (): Promise<void> => {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await page.locator('.canvas canvas[data-painted="true"]').waitFor();
  };
  const look = async (zoom: number | undefined): Promise<void> => {
    const layers = `artel.editor.model.layers(${JSON.stringify([screen])})`;
    await page.evaluate(
      zoom ? `artel.editor.zoomToFit(${layers}); artel.editor.zoomTo(${zoom})` : "artel.editor.zoomToFit()",
    );
    await page.mouse.move(640, 400);
    await settle();
  };
  const pan = (): Promise<number> =>
    timeFrames(page, (step) => page.mouse.wheel(step < FRAMES / 2 ? 24 : -24, step < FRAMES / 2 ? 8 : -8));
  // A whole screen is dragged, by its middle.
  const drag = async (): Promise<number> => {
    const place = (): Promise<unknown> => page.evaluate((id) => window.artel.file.get(id)?.props.x, screen);
    const [x, y] = await page.evaluate<[number, number]>(`(() => {
      const { editor } = artel, { camera } = editor.state, id = ${JSON.stringify(screen)};
      const box = editor.model.bounds(editor.model.layers([id])), at = document.querySelector(".canvas").getBoundingClientRect();
      editor.select([id]);
      return [at.x + camera.x + (box.x + box.width / 2) * camera.zoom, at.y + camera.y + (box.y + box.height / 2) * camera.zoom];
    })()`);
    const before = await place();
    await page.mouse.move(x, y);
    await page.mouse.down();
    const ms = await timeFrames(page, (step) => page.mouse.move(x + 4 + step, y + 20 * Math.sin(step / 8)));
    await page.mouse.up();
    if ((await place()) === before) throw new Error("The drag moved nothing");
    await page.evaluate("artel.file.undo(), artel.editor.select([])");
    return ms;
  };
  const both = async (when: string, zoom: number | undefined, goal: number): Promise<void> => {
    await look(zoom);
    report(`Panning ${when}`, await pan(), goal);
    await look(zoom);
    report(`Dragging ${when}`, await drag(), goal);
  };

  await both("at 100%", 1, 16);
  await both("zoomed out", undefined, 33);
  const files = await Promise.all(Array.from({ length: OTHERS }, () => openFile(others)));
  const stops = files.map((file, at) => keepDragging(file, neighbours[at] ?? ""));
  try {
    await both("at 100%, three others dragging", 1, 16);
  } finally {
    for (const stop of stops) stop();
    await Promise.all(files.map((file) => file.close()));
  }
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
