import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { CARD_FIG } from "../harness/paths";
import { useWorld } from "../harness/world";

const world = useWorld();

test("pasted SVG becomes layers, a selection downloads, and the file list shows a thumbnail", async () => {
  const file = await world.import(CARD_FIG);
  const [tab, person] = await world.join(file, "Ada");
  await tab.page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData(
      "text/plain",
      '<svg width="30" height="20"><circle id="Dot" r="9" cx="9" cy="9"/></svg>',
    );
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await expect.poll(() => tab.props("Dot")).toMatchObject({ type: "ellipse", width: 18 });

  await tab.page.getByRole("button", { name: "Export" }).click();
  await tab.page.getByLabel("Format").selectOption("svg");
  const download = tab.page.waitForEvent("download");
  await tab.page.getByRole("button", { name: "Download" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toContain('width="30" height="20"');
  const selected = await tab.page.evaluate(() => window.artel.editor.selected[0]?.name);
  expect((await download).suggestedFilename()).toBe(`${selected}.svg`);

  const home = await person.visit("/");
  await home.locator(".thumbnail[data-loaded]").waitFor();
});
