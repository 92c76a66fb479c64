import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { seed } from "../harness/panel";
import type { Spot, Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();
const FILLS = [{ type: "solid", color: "#ffffff" }];

/** How many pixels the element's corner lies from a spot of the page. */
async function offset(tab: Tab, element: Locator, spot: Spot): Promise<number[]> {
  const { x, y } = await element.evaluate((shown) => shown.getBoundingClientRect().toJSON());
  const [left, top] = await tab.onScreen(spot);
  return [x - left, y - top].map((distance) => Math.round(distance) + 0);
}

const look = (tab: Tab, camera: object): Promise<unknown> =>
  tab.page.evaluate(`artel.editor.update({ camera: ${JSON.stringify(camera)} })`);

test("outlines, handles and a frame's name stay with it through drags, pans and zooms", async () => {
  const file = await world.server.createFile();
  const [[ada], [ben]] = [await world.join(file, "Ada"), await world.join(file, "Ben")];
  await seed(ada, { type: "frame", name: "Cover", x: 100, y: 100, width: 200, height: 120, fills: FILLS });
  await ada.row("Cover").click();
  const expectAt = async (tab: Tab, outline: string, corner: Spot): Promise<void> => {
    await expect.poll(() => offset(tab, tab.page.locator(outline), corner)).toEqual([0, 0]);
    await expect.poll(() => offset(tab, tab.page.locator(".frame-label"), corner)).toEqual([0, -20]);
  };
  await ada.grab([200, 160], [260, 200]);
  await expectAt(ada, ".mine", [160, 140]);
  await expectAt(ben, ".theirs", [160, 140]);
  await ada.page.mouse.up();

  for (const camera of [
    { x: 77, y: -31, zoom: 1 },
    { x: -150, y: -90, zoom: 2.5 },
  ]) {
    await Promise.all([look(ada, camera), look(ben, camera)]);
    await expectAt(ada, ".mine", [160, 140]);
    await expectAt(ben, ".theirs", [160, 140]);
    expect(await offset(ada, ada.page.locator('rect[data-handle="se"]'), [360, 260])).toEqual([-4, -4]);
  }
});

test("frames are named as they come into view, and by their present names", async () => {
  const [tab] = await world.join(await world.server.createFile(), "Ada");
  const frame = { type: "frame", y: 100, width: 200, height: 120, fills: FILLS };
  await seed(tab, { ...frame, name: "Near", x: 100 });
  await seed(tab, { ...frame, name: "Far", x: 9000 });
  const set = (at: number, props: object): Promise<unknown> =>
    tab.page.evaluate(
      `void artel.file.edit((tx) => tx.set(artel.file.children("0:1")[${at}], ${JSON.stringify(props)}))`,
    );
  const expectNames = (...names: string[]): Promise<void> =>
    expect.poll(() => tab.page.locator(".frame-label").allTextContents()).toEqual(names);
  await expectNames("Near");
  await look(tab, { x: -8900, y: 0, zoom: 1 });
  await expectNames("Far");
  await set(0, { x: 9300 });
  await expectNames("Far", "Near");
  await set(0, { name: "<b>Next</b>" });
  await expectNames("Far", "<b>Next</b>");
  await set(1, { hidden: true });
  await expectNames("<b>Next</b>");
});

test("the request that the page makes before the SDK has loaded is not made again", async () => {
  const [tab] = await world.join(await world.server.createFile(), "Ada");
  const requests = await tab.page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => name),
  );
  expect(requests.filter((url) => url.endsWith("/open"))).toHaveLength(1);
});

test("the size shown follows a change that is too small to see", async () => {
  const [tab] = await world.join(await world.server.createFile(), "Ada");
  const cover = await seed(tab, { type: "frame", name: "Cover", width: 100, height: 100, fills: FILLS });
  await tab.row("Cover").click();
  await look(tab, { x: 100, y: 100, zoom: 0.01 });
  await tab.page.evaluate((id) => void window.artel.file.edit((tx) => tx.set(id, { width: 100.2 })), cover);
  expect(await tab.page.locator(".size").textContent()).toBe("100.2 × 100");
});
