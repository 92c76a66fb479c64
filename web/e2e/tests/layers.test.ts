import { expect, test } from "vitest";
import { useWorld } from "../harness/world";

const world = useWorld();
const COUNT = 100_000;

test("of 100,000 rows only those in view exist, and the last can be renamed and dragged", async () => {
  const page = { id: "0:1", parent: "0:0", props: { type: "page", name: "Page 1" } };
  const layers = Array.from({ length: COUNT }, (_, at) => ({
    id: `1:${at + 1}`,
    parent: page.id,
    props: {
      type: "rectangle",
      name: `Tile ${at}`,
      x: (at % 400) * 20,
      y: Math.floor(at / 400) * 20,
      width: 16,
      height: 16,
      fills: [{ type: "solid", color: "#88aacc" }],
    },
  }));
  const json = Buffer.from(JSON.stringify({ objects: [page, ...layers] }));
  const { id } = await world.server.api<{ id: string }>("POST", "/imports?name=Tiles", json);
  const [tab] = await world.join(id, "Ada");
  await tab.row(`Tile ${COUNT - 1}`).hover();
  await tab.page.mouse.wheel(0, COUNT * 100);
  await tab.row("Tile 0").dblclick();
  expect(await tab.page.getByRole("treeitem").count()).toBeLessThan(60);
  await tab.fill("Name", "First");
  await tab.row("First").dragTo(tab.row("Tile 2"), { targetPosition: { x: 80, y: 3 } });
  const lastRows = async (): Promise<string[]> =>
    (await tab.page.getByRole("treeitem").allTextContents()).slice(-3);
  await expect.poll(lastRows).toEqual(["First", "Tile 2", "Tile 1"]);

  await tab.press("]", "Escape");
  await tab.click([8, 8]);
  await expect.poll(async () => (await tab.selection()).length).toBe(1);
  await tab.saved();
});

test("a layer that is selected as its page arrives is scrolled to", async () => {
  const [tab] = await world.join(await world.server.createFile(), "Ada");
  await tab.page.evaluate(`(async () => {
    let page, layers;
    artel.file.edit((tx) => {
      page = tx.create({ parent: "0:0", props: { type: "page", name: "Page 2" } });
      layers = Array.from({ length: 200 }, (_, at) =>
        tx.create({ parent: page, props: { type: "rectangle", name: "Layer " + at } }));
    });
    await artel.editor.showPage(page);
    artel.editor.select([layers[0]]);
  })()`);
  await expect.poll(() => tab.selection()).toEqual(["Layer 0"]);
});
