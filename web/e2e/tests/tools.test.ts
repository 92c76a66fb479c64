import { afterEach, beforeEach, expect, test } from "vitest";
import type { Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();
let file: string;
let tab: Tab;

beforeEach(async () => {
  file = await world.server.createFile();
  [tab] = await world.join(file, "Ada");
});

afterEach(() => world.converged(file, tab));

async function outline(): Promise<string | undefined> {
  const { path, fillGeometry } = (await tab.props("Vector 1")) ?? {};
  return (path ?? (fillGeometry as { path: string }[] | undefined)?.[0]?.path) as string | undefined;
}

test("draws arrows, polygons, stars and freehand strokes", async () => {
  await tab.undoable(() => tab.draw("Shift+l", [100, 50], [300, 50]));
  await tab.undoable(() => tab.drag([300, 50], [100, 150]));
  expect(await tab.props("Arrow 1")).toMatchObject({
    width: 100,
    rotation: 90,
    path: "M0 0L100 0M91 -9L100 0L91 9",
  });
  expect(await tab.colorAt([100, 100])).toBe("#000000");

  await tab.take("Shapes", "Polygon");
  await tab.drag([200, 200], [400, 400]);
  expect([await tab.colorAt([300, 300]), await tab.colorAt([220, 220])]).toEqual(["#d9d9d9", "none"]);
  await tab.take("Shapes", "Star");
  await tab.click([500, 200]);
  expect([await tab.colorAt([550, 250]), await tab.colorAt([550, 290])]).toEqual(["#d9d9d9", "none"]);

  await tab.press("Shift+p");
  await tab.undoable(async () => {
    await tab.grab([100, 500], [200, 500], [300, 500], [300, 600]);
    await tab.page.mouse.up();
  });
  expect(await outline()).toBe("M0 0L200 0L200 100");
  await tab.press("v");
  await tab.click([150, 580]);
  expect(await tab.selection()).toEqual([]);
  await tab.click([150, 501]);
  expect(await tab.selection()).toEqual(["Vector 1"]);
});

test("draws with the pen, then moves, adds, bends and deletes points", async () => {
  await tab.press("p");
  await tab.click([100, 100]);
  await tab.click([300, 100]);
  await tab.drag([300, 300], [250, 300]);
  expect(await outline()).toMatch(/^M0 0L200 0C200 0 250 200 200 200$/);
  await tab.press("Mod+z");
  await tab.click([300, 300]);
  await tab.click([100, 100]);
  await tab.press("Enter");
  expect(await outline()).toBe("M0 0L200 0L200 200Z");

  await tab.doubleClick([200, 100]);
  await tab.undoable(() => tab.drag([100, 100], [50, 100]));
  await tab.undoable(() => tab.drag([300, 200], [400, 200]));
  await tab.undoable(() => tab.press("Shift+ArrowRight"));
  expect(await outline()).toBe("M0 0L250 0L360 100L250 200Z");
  expect(await tab.props("Vector 1")).toMatchObject({ x: 50, y: 100, width: 360, height: 200 });
  await tab.undoable(() => tab.doubleClick([410, 200]));
  expect(await outline()).toMatch(/^M0 0L250 0C.*C.*Z$/);
  await tab.undoable(() => tab.press("Delete"));
  expect(await outline()).toBe("M0 0L250 0L250 200Z");
  await tab.press("Escape");
  expect(await tab.selection()).toEqual(["Vector 1"]);
});

test("snaps to edges and equal gaps, and not with Ctrl", async () => {
  await tab.draw("r", [100, 100], [200, 200]);
  await tab.draw("r", [240, 103], [340, 197]);
  expect(await tab.props("Rectangle 2")).toMatchObject({ y: 100, height: 100 });
  await tab.draw("r", [500, 400], [600, 500]);
  await tab.grab([550, 450], [433, 152]);
  expect(await tab.page.locator(".selection .gap").allTextContents()).toEqual(["40", "40"]);
  await tab.page.mouse.up();
  await tab.page.locator(".guides").waitFor({ state: "detached" });
  expect(await tab.props("Rectangle 3")).toMatchObject({ x: 380, y: 100 });
  await tab.drag([430, 200], [430, 153]);
  expect(await tab.props("Rectangle 3")).toMatchObject({ height: 50 });
  await tab.drag([430, 120], [434, 122], "Control");
  expect(await tab.props("Rectangle 3")).toMatchObject({ x: 384, y: 102 });
});

test("aligns, distributes, turns, flips and scales several layers, and leaves locked ones", async () => {
  await tab.draw("r", [100, 100], [200, 200]);
  await tab.draw("r", [220, 260], [320, 360]);
  await tab.draw("r", [400, 420], [500, 520]);
  await tab.press("Mod+a");
  await tab.undoable(() => tab.press("Alt+w"));
  await tab.undoable(() => tab.press("Alt+Shift+h"));
  expect(await tab.props("Rectangle 2")).toMatchObject({ x: 250, y: 100 });
  await tab.undoable(() => tab.drag([500, 200], [300, 300]));
  expect(await tab.props("Rectangle 3")).toMatchObject({ x: 250, y: 100, width: 50, height: 200 });
  await tab.undoable(() => tab.drag([309, 91], [315, 305], "Shift"));
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 300, y: 100, rotation: 90 });
  await tab.undoable(() => tab.press("Shift+v"));

  await tab.press("Escape");
  await tab.choose([200, 275], "Lock or unlock");
  expect(await tab.selection()).toEqual(["Rectangle 1"]);
  const locked = await tab.props("Rectangle 1");
  await tab.press("ArrowLeft", "Escape");
  await tab.drag([200, 275], [200, 290]);
  expect(await tab.props("Rectangle 1")).toEqual(locked);
  expect(await tab.selection()).toEqual([]);
});

test("duplicates by dragging, and repeats the step", async () => {
  await tab.draw("r", [100, 100], [150, 150]);
  await tab.undoable(() => tab.drag([125, 125], [195, 125], "Alt"));
  await tab.click([195, 125]);
  await tab.press("Mod+d");
  expect((await tab.objects()).slice(1).map(({ props }) => props.x)).toEqual([100, 170, 240]);
});

test("reaches the layers of an instance, and overrides them", async () => {
  await tab.draw("r", [100, 100], [300, 160]);
  await tab.press("t");
  await tab.click([120, 120]);
  await tab.page.keyboard.type("Label");
  await tab.press("Escape", "Mod+a", "Mod+Alt+k");
  await tab.drag([130, 88], [130, 288], "Alt");
  await tab.doubleClick([280, 330]);
  expect(await tab.selection()).toEqual(["Rectangle 1"]);
  await tab.fill("Fill colour", "f00");
  expect([await tab.colorAt([280, 330]), await tab.colorAt([280, 130])]).toEqual(["#ff0000", "#d9d9d9"]);

  await tab.press("Escape");
  await tab.click([130, 330], "Control");
  await tab.undoable(async () => {
    await tab.press("Enter");
    await tab.page.keyboard.type("Buy");
    await tab.press("Escape");
  });
  expect(await tab.selection()).toEqual(["Buy"]);
  await tab.press("Mod+g", "ArrowDown", "]", "Mod+d");
  expect(await tab.tree()).toBe("Component 1(Rectangle 1, Label), Component 1");

  const [instance, main] = await tab.row("Component 1").all();
  if (main) await instance?.dragTo(main);
  await tab.page.getByText("cannot contain an instance of itself").waitFor();
});

test("text that is made narrower wraps, and its box follows", async () => {
  await tab.press("t");
  await tab.click([100, 100]);
  await tab.page.keyboard.type("three short words");
  await tab.press("Escape");
  const { width } = (await tab.objects())[1]?.props ?? {};
  await tab.undoable(() => tab.drag([100 + Number(width), 110], [160, 110]));
  expect((await tab.objects())[1]?.props).toMatchObject({ width: 60, height: 57, autoHeight: true });
});

test("the view follows a drag past its edge, an undo, and the selection", async () => {
  await tab.draw("r", [100, 100], [200, 200]);
  await tab.grab([150, 150], [900, 150]);
  await tab.page.waitForFunction(() => window.artel.editor.state.camera.x < -400);
  await tab.page.mouse.up();
  expect((await tab.props("Rectangle 1"))?.x).toBeGreaterThan(1200);
  await tab.press("Escape", "Mod+z");
  expect(await tab.selection()).toEqual(["Rectangle 1"]);
  expect(await tab.onScreen([150, 150])).toEqual([640, 424]);
  await tab.press("Shift+2");
  await tab.page.getByRole("button", { name: "Zoom: 400%" }).waitFor();
});
