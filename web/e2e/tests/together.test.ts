import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { SAMPLE_FIG } from "../harness/paths";
import { type Spot, Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();

async function drop(page: Page, name: string, bytes: Buffer): Promise<void> {
  await page.getByRole("heading", { name: "Files", exact: true }).waitFor();
  const dataTransfer = await page.evaluateHandle(
    ({ name, base64 }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      return transfer;
    },
    { name, base64: bytes.toString("base64") },
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

/** The spot of the page that lies at this point of the canvas. */
function spotAt(tab: Tab, x: number, y: number): Promise<Spot> {
  return tab.page.evaluate(
    (at): Spot => {
      const { x, y, zoom } = window.artel.editor.state.camera;
      return [(at.x - x) / zoom, (at.y - y) / zoom];
    },
    { x, y },
  );
}

async function expectCursor(watcher: Tab, name: string, spot: Spot): Promise<void> {
  const [x, y] = await watcher.onScreen(spot);
  const miss = async (): Promise<number> => {
    const box = await watcher.page.locator(".cursor", { hasText: name }).boundingBox();
    return box ? Math.hypot(box.x - x, box.y - y) : Infinity;
  };
  await expect.poll(miss).toBeLessThan(2);
}

test("two people edit an imported Figma file, through a crash of the server", async () => {
  const home = await (await world.firstUser()).visit(world.server.signIn);
  await drop(home, basename(SAMPLE_FIG), await readFile(SAMPLE_FIG));
  await home.getByRole("link", { name: "Open", exact: true }).click();
  const ada = new Tab(home);
  await ada.ready();
  const { id: file, name: adaName } = await home.evaluate(() => {
    const { id, user } = window.artel.file;
    return { id, name: user.name };
  });
  const [ben] = await world.join(file, "Ben");
  await ada.page.getByRole("button", { name: "Follow Ben" }).waitFor();
  expect((await ben.objects()).length).toBeGreaterThan(10);

  // Zoom to fit leaves a margin, so the top of the canvas is empty in any file.
  const at = (x: number, y: number): Promise<Spot> => spotAt(ada, x, y);
  await ada.draw("r", await at(20, 6), await at(80, 46));
  await ada.fill("Fill colour", "ff0000");
  await expect.poll(async () => ben.colorAt(await at(50, 26))).toBe("#ff0000");
  await ben.page.locator(".selection .theirs").waitFor();
  await ada.hover(await at(300, 200));
  await expectCursor(ben, adaName, await at(300, 200));

  await ben.drag(await at(50, 26), await at(150, 26));
  await expect.poll(async () => ada.colorAt(await at(150, 26))).toBe("#ff0000");
  expect(await ada.colorAt(await at(50, 26))).toBe("none");
  await expectCursor(ada, "Ben", await at(150, 26));
  await world.converged(file, ada, ben);

  await world.server.kill();
  await ben.fill("Fill colour", "0000ff");
  await ada.draw("o", await at(220, 6), await at(260, 46));
  await expect.poll(() => ben.status.textContent()).toMatch(/^(Offline|Reconnecting), 1 edit waiting$/);
  await world.server.start();

  await world.converged(file, ada, ben);
  expect(await ada.colorAt(await at(150, 26))).toBe("#0000ff");
  expect(await ben.colorAt(await at(240, 26))).toBe("#d9d9d9");
  await ben.hover(await at(400, 300));
  await expectCursor(ada, "Ben", await at(400, 300));
  expect(await ada.page.locator(".cursor").count()).toBe(1);
});

test("a file that is no Figma file is turned down with the reason", async () => {
  const home = await (await world.person("Ada")).visit("/");
  await drop(home, "<b>notes.fig", Buffer.from("#FIG 3.2\nLandscape\n"));
  await home.getByText("<b>notes.fig was not imported").waitFor();
  expect(await home.getByRole("alert").textContent()).toMatch(/fig/i);
  expect(await home.getByRole("list", { name: "Files" }).getByRole("link").count()).toBe(0);
});

test("a field keeps its focus, text and caret while a colleague changes the same layer", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  const [ben] = await world.join(file, "Ben");
  await ada.draw("r", [100, 100], [200, 200]);
  await ben.row("Rectangle 1").click();

  await ada.field("Width").fill("35");
  await ada.press("ArrowLeft");
  await ben.fill("Width", "50");
  await ben.fill("Height", "60");
  await expect.poll(() => ada.field("Height").inputValue()).toBe("60");
  await ada.press("1", "Enter");
  await world.converged(file, ada, ben);
  expect(await ben.props("Rectangle 1")).toMatchObject({ width: 315, height: 60 });

  await ada.press("t");
  await ada.click([400, 100]);
  await ada.page.keyboard.type("world");
  await ada.press("ArrowLeft");
  await ben.row("world").click();
  await ben.press("Enter", "Home");
  await ben.page.keyboard.type("Hi ");
  await expect.poll(() => ada.field("Text").inputValue()).toBe("Hi world");
  await ben.fill("X", "300");
  await expect.poll(() => ada.field("X").inputValue()).toBe("300");
  await ada.press("-");
  await ben.row("Hi worl-d").waitFor();
});

test("an input method goes on composing while a colleague changes the same text", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  const [ben] = await world.join(file, "Ben");
  await ada.press("t");
  await ada.click([100, 100]);
  await ada.page.keyboard.type("to ");
  const method = await ada.page.context().newCDPSession(ada.page);
  const compose = (text: string): Promise<unknown> =>
    method.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await compose("とう");
  await ben.row("to とう").click();
  await ben.fill("Font size", "24");
  await ben.press("Enter", "Home");
  await ben.page.keyboard.type("Go ");
  await ada.row("Go to とう").waitFor();

  await compose("とうきょう");
  await method.send("Input.insertText", { text: "東京" });
  await ada.press("!");
  await expect.poll(() => ben.field("Text").inputValue()).toBe("Go to 東京!");
  await world.converged(file, ada, ben);
});

test("undo leaves a colleague's later change, and says so", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  const [ben] = await world.join(file, "Ben");
  await ada.draw("r", [100, 100], [200, 200]);
  await ada.fill("Fill colour", "f00");
  await world.converged(file, ada, ben);
  await ben.click([150, 150]);
  await ben.fill("Fill colour", "00f");
  await world.converged(file, ben, ada);

  await ada.press("Mod+z");
  await ada.page.getByText("someone has changed the same thing since").waitFor();
  await world.converged(file, ada, ben);
  expect(await ada.colorAt([150, 150])).toBe("#0000ff");
});

test("a viewer can look and select, but change nothing", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  await ada.draw("r", [100, 100], [200, 200]);
  await ada.saved();
  const before = await ada.objects();

  const [viewer] = await world.join(file, "<i>Vi</i>", "view");
  await viewer.page.getByText("View only").waitFor();
  await viewer.drag([150, 150], [250, 250]);
  await viewer.press("Delete", "ArrowLeft", "Mod+g");
  expect(await viewer.selection()).toEqual(["Rectangle 1"]);
  expect(await viewer.field("Width").isDisabled()).toBe(true);
  await viewer.draw("r", [0, 0], [50, 50]);
  expect(await viewer.objects()).toEqual(before);
  await ada.page.locator(".cursor", { hasText: "<i>Vi</i>" }).waitFor();
});
