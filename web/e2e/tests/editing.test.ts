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

const undoable: Tab["undoable"] = (action) => tab.undoable(action);

async function drawThree(): Promise<void> {
  await tab.draw("r", [100, 100], [200, 200]);
  await tab.draw("r", [300, 100], [400, 200]);
  await tab.draw("o", [500, 100], [600, 200]);
}

test("draws each shape, inside the frame that it starts in", async () => {
  await undoable(() => tab.draw("f", [100, 100], [500, 400]));
  await undoable(() => tab.draw("r", [150, 150], [250, 200]));
  await undoable(() => tab.draw("o", [700, 200], [600, 100]));
  await undoable(() => tab.draw("l", [600, 300], [600, 400]));
  await undoable(async () => {
    await tab.take("Shapes", "Rectangle");
    await tab.click([450, 350]);
  });
  expect(await tab.tree()).toBe("Frame 1(Rectangle 1, Rectangle 2), Ellipse 1, Line 1");
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 50, y: 50, width: 100, height: 50 });
  expect(await tab.props("Ellipse 1")).toMatchObject({ x: 600, y: 100, width: 100, height: 100 });
  expect(await tab.props("Line 1")).toMatchObject({ x: 600, y: 300, width: 100, rotation: 90 });
  expect(await tab.colorAt([650, 150])).toBe("#d9d9d9");
  expect(await tab.colorAt([490, 390])).toBe("#d9d9d9");
  expect(await tab.colorAt([510, 390])).toBe("none");
});

test("writes and edits text in place", async () => {
  await undoable(async () => {
    await tab.press("t");
    await tab.click([100, 100]);
    await tab.page.keyboard.type("<b>Hello</b>");
    await tab.press("Escape");
  });
  expect(await tab.tree()).toBe("<b>Hello</b>");
  await undoable(async () => {
    await tab.doubleClick([110, 110]);
    await tab.page.keyboard.type("Two\nlines");
    await tab.click([400, 400]);
  });
  await tab.click([110, 110]);
  await undoable(() => tab.fill("Font size", "32"));
  expect((await tab.objects())[1]?.props).toMatchObject({ text: "Two\nlines", fontSize: 32, height: 78 });

  await tab.press("t");
  await tab.click([400, 400]);
  await tab.press("Escape");
  expect(await tab.tree()).toBe("Two\nlines");
});

test("selects by click, shift, marquee and double click", async () => {
  await drawThree();
  await tab.click([150, 150]);
  await tab.click([550, 150], "Shift");
  expect(await tab.selection()).toEqual(["Ellipse 1", "Rectangle 1"]);
  await tab.click([150, 150], "Shift");
  expect(await tab.selection()).toEqual(["Ellipse 1"]);
  await tab.press("Escape");
  await tab.click([504, 104]);
  expect(await tab.selection()).toEqual([]);
  await tab.drag([50, 50], [350, 150]);
  expect(await tab.selection()).toEqual(["Rectangle 2", "Rectangle 1"]);

  await tab.press("Mod+g", "Escape");
  await tab.click([150, 150]);
  expect(await tab.selection()).toEqual(["Group 1"]);
  await tab.doubleClick([350, 150]);
  await expect.poll(() => tab.selection()).toEqual(["Rectangle 2"]);
  await tab.click([150, 150]);
  expect(await tab.selection()).toEqual(["Rectangle 1"]);
});

test("moves, nudges and resizes", async () => {
  await tab.draw("r", [100, 100], [200, 200]);
  await undoable(() => tab.drag([150, 150], [250, 180]));
  await undoable(() => tab.press("ArrowRight"));
  await undoable(() => tab.press("Shift+ArrowUp"));
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 201, y: 120 });
  await undoable(() => tab.drag([301, 220], [351, 240]));
  await undoable(() => tab.drag([201, 180], [181, 100]));
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 181, y: 120, width: 170, height: 120 });
  await undoable(() => tab.fill("X", "0"));
  await undoable(() => tab.fill("Height", "70"));
  await undoable(() => tab.fill("Rotation", "90"));
  expect(await tab.props("Rectangle 1")).toMatchObject({
    x: 120,
    y: 70,
    width: 170,
    height: 70,
    rotation: 90,
  });
  expect(await tab.colorAt([85, 230])).toBe("#d9d9d9");
  expect(await tab.colorAt([20, 155])).toBe("none");
});

test("drags a layer into a frame and out again", async () => {
  await tab.draw("f", [300, 100], [600, 400]);
  await tab.draw("r", [100, 100], [150, 150]);
  await undoable(() => tab.drag([120, 120], [420, 220]));
  expect(await tab.tree()).toBe("Frame 1(Rectangle 1)");
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 100, y: 100 });
  await undoable(() => tab.drag([420, 220], [120, 320]));
  expect(await tab.tree()).toBe("Frame 1, Rectangle 1");
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 100, y: 300 });
});

test("recolours by field and by picker, and adds a stroke", async () => {
  await tab.draw("r", [100, 100], [200, 200]);
  await undoable(() => tab.fill("Fill colour", "#0a0"));
  expect(await tab.colorAt([150, 150])).toBe("#00aa00");
  await undoable(async () => {
    await tab.page.getByRole("button", { name: "Pick fill colour" }).click();
    await tab.page.getByRole("slider", { name: "Color" }).hover();
    await tab.page.mouse.down();
    await tab.page.mouse.move(700, 790, { steps: 5 });
    await tab.page.mouse.up();
    await tab.press("Escape");
  });
  expect(await tab.colorAt([150, 150])).toBe("#000000");
  await undoable(() => tab.page.getByRole("button", { name: "Add stroke" }).click());
  await tab.press("Space");
  expect((await tab.props("Rectangle 1"))?.strokes).toHaveLength(1);
  await tab.fill("Stroke colour", "f00");
  await undoable(() => tab.fill("Stroke width", "10"));
  expect(await tab.colorAt([97, 150])).toBe("#ff0000");
  await undoable(() => tab.page.getByRole("button", { name: "Remove fill" }).click());
  expect(await tab.colorAt([150, 150])).toBe("none");
});

test("groups, scales and turns a group, and ungroups", async () => {
  await drawThree();
  await tab.drag([50, 50], [350, 150]);
  await undoable(() => tab.press("Mod+g"));
  expect(await tab.tree()).toBe("Group 1(Rectangle 1, Rectangle 2), Ellipse 1");
  await tab.row("Group 1").click();
  await undoable(() => tab.drag([400, 200], [250, 300]));
  expect(await tab.props("Rectangle 2")).toMatchObject({ x: 100, y: 0, width: 50, height: 200 });
  await tab.fill("Rotation", "180");
  await undoable(() => tab.press("Mod+Shift+g"));
  expect(await tab.tree()).toBe("Rectangle 1, Rectangle 2, Ellipse 1");
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 250, y: 300 });
  expect(await tab.colorAt([225, 200])).toBe("#d9d9d9");
  expect(await tab.colorAt([175, 200])).toBe("none");
});

test("reorders by key, by menu and by dragging rows", async () => {
  await drawThree();
  await undoable(() => tab.press("["));
  expect(await tab.tree()).toBe("Ellipse 1, Rectangle 1, Rectangle 2");
  await undoable(() => tab.press("Mod+]"));
  expect(await tab.tree()).toBe("Rectangle 1, Ellipse 1, Rectangle 2");
  await undoable(async () => {
    await tab.page.mouse.click(...(await tab.onScreen([150, 150])), { button: "right" });
    await tab.page.getByRole("menuitem", { name: "Bring to front" }).click();
  });
  expect(await tab.tree()).toBe("Ellipse 1, Rectangle 2, Rectangle 1");
  await undoable(() =>
    tab.row("Ellipse 1").dragTo(tab.row("Rectangle 1"), { targetPosition: { x: 80, y: 3 } }),
  );
  expect(await tab.tree()).toBe("Rectangle 2, Rectangle 1, Ellipse 1");
});

test("renames, duplicates, hides and deletes", async () => {
  await tab.draw("r", [100, 100], [200, 200]);
  await undoable(async () => {
    await tab.row("Rectangle 1").dblclick();
    await tab.fill("Name", "Tile");
  });
  await undoable(() => tab.press("Mod+Shift+h"));
  expect(await tab.colorAt([150, 150])).toBe("none");
  await tab.press("Mod+z");
  await undoable(() => tab.press("Mod+d"));
  expect(await tab.tree()).toBe("Tile, Tile");
  await tab.press("Mod+a");
  await undoable(() => tab.press("Delete"));
  expect(await tab.tree()).toBe("");
  expect(await tab.colorAt([150, 150])).toBe("none");
});

test("adds, renames and deletes pages", async () => {
  const pages = tab.page.getByRole("region", { name: "Pages" }).getByRole("listitem");
  await tab.page.getByRole("button", { name: "Add page" }).click();
  await undoable(() => tab.fill("Name", "Sketches"));
  await tab.draw("r", [100, 100], [200, 200]);
  await pages.first().click();
  await tab.ready();
  expect(await tab.colorAt([150, 150])).toBe("none");

  await pages.last().click();
  await undoable(async () => {
    await pages.last().click({ button: "right" });
    await tab.page.getByRole("menuitem", { name: "Delete page" }).click();
  });
  expect(await pages.allTextContents()).toEqual(["Page 1"]);
  await tab.press("Mod+z");
  await pages.getByText("Sketches").click();
  await tab.ready();
  expect(await tab.colorAt([150, 150])).toBe("#d9d9d9");
});

test("pans and zooms about the pointer", async () => {
  await tab.draw("r", [100, 100], [200, 200]);
  const [x, y] = await tab.onScreen([150, 150]);
  await tab.page.mouse.wheel(-30, -40);
  await expect.poll(() => tab.onScreen([150, 150])).toEqual([x + 30, y + 40]);
  await tab.hover([150, 150]);
  await tab.page.keyboard.down("Control");
  await tab.page.mouse.wheel(0, -100);
  await tab.page.keyboard.up("Control");
  await tab.page.getByRole("button", { name: "Zoom: 128%" }).waitFor();
  expect((await tab.onScreen([150, 150])).map(Math.round)).toEqual([x + 30, y + 40]);
  await tab.press("Shift+1");
  expect(await tab.onScreen([150, 150])).toEqual([640, 424]);
  expect(await tab.colorAt([102, 102])).toBe("#d9d9d9");
});

test("reorders pages by dragging and by menu, and keeps the shown one in the address", async () => {
  const pages = tab.page.getByRole("region", { name: "Pages" }).getByRole("listitem").getByRole("button");
  for (const name of ["B", "C"]) {
    await tab.page.getByRole("button", { name: "Add page" }).click();
    await tab.fill("Name", name);
  }
  await undoable(() => pages.last().dragTo(pages.first()));
  await expect.poll(() => pages.allTextContents()).toEqual(["C", "Page 1", "B"]);
  await undoable(() => tab.choose(pages.first(), "Move down"));
  await tab.saved();
  await tab.page.reload();
  await tab.ready();
  expect(await pages.allTextContents()).toEqual(["Page 1", "C", "B"]);
  expect(await pages.nth(1).getAttribute("aria-current")).toBe("page");
});

test("nests and unnests rows by dragging, and walks them with the keyboard", async () => {
  await tab.draw("f", [100, 300], [300, 500]);
  await tab.draw("r", [100, 100], [200, 200]);
  await undoable(() => tab.row("Rectangle 1").dragTo(tab.row("Frame 1")));
  expect(await tab.props("Rectangle 1")).toMatchObject({ x: 0, y: -200 });
  await undoable(() => tab.row("Rectangle 1").dragTo(tab.page.locator(".layer-scroller")));
  expect(await tab.tree()).toBe("Rectangle 1, Frame 1");
  await tab.press("Mod+z", "Escape");

  await tab.page.getByRole("button", { name: "Page 1" }).focus();
  await tab.press("Tab", "ArrowLeft");
  await tab.row("Rectangle 1").waitFor({ state: "detached" });
  await tab.press("ArrowRight", "ArrowDown", "Enter");
  expect(await tab.selection()).toEqual(["Rectangle 1"]);
});

test("lists the shortcuts", async () => {
  await tab.press("Shift+?");
  const sheet = await tab.page.getByRole("dialog", { name: "Keyboard shortcuts" }).innerText();
  expect(sheet).toMatch(/Pencil\s+Shift\+P.*Create component\s+Ctrl\+Alt\+K/s);
});
