import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { CARD_FIG } from "../harness/paths";
import { Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld(["--checkpoint-secs", "1", "--journal-keep-secs", "0"]);

/** Twenty minutes at the twenty batches a second that the SDK sends at most. */
const EDITS = 24_000;

test("24,000 edits made offline survive a reload and a trimmed journal", { timeout: 300_000 }, async () => {
  const file = await world.import(CARD_FIG);
  const [ada, adaPerson] = await world.join(file, "Ada");
  const [ben] = await world.join(file, "Ben");
  await world.converged(file, ada, ben);
  await ada.stored();
  await adaPerson.setOffline(true);

  // Every tenth edit makes a layer, and the rest drag and recolour the layers made so far.
  await ada.page.evaluate(async (edits) => {
    const { file } = window.artel;
    const parent = file.pages[0]?.id ?? "";
    const ids: string[] = [];
    for (let at = 0; at < edits; at++) {
      const fills = [{ type: "solid", color: `#${(at * 699).toString(16).padStart(6, "0")}` }];
      const place = { x: 400 + (at % 500), y: at % 700 };
      file.edit((tx) => {
        if (at % 10 === 0)
          ids.push(tx.create({ parent, props: { type: "ellipse", ...place, width: 8, height: 8, fills } }));
        else tx.set(ids[(at * 7919) % ids.length] ?? "", at % 10 === 5 ? { fills } : place);
      });
      if (at % 200 === 0) await new Promise(requestAnimationFrame);
    }
  }, EDITS);
  const offline = await ada.objects();
  await ada.stored();
  await ada.page.reload();
  await ada.ready();
  expect(await ada.objects()).toEqual(offline);
  await expect.poll(() => ada.status.textContent()).toMatch(/24,000 edits waiting$/);

  // The first trim may be of the checkpoint that Ada has. The second takes entries that she lacks.
  const trims = await world.server.counter("journal_trims");
  await ben.row("Card").click();
  await expect
    .poll(async () => {
      await ben.press("ArrowLeft");
      return world.server.counter("journal_trims");
    })
    .toBeGreaterThanOrEqual(trims + 2);
  await ben.saved();
  const moved = await ben.props("Card");

  const chunks: string[] = [];
  ada.page.on("request", (request) => request.url().includes("/data/") && chunks.push(request.url()));
  const last = offline.findLast(({ props }) => props.type === "ellipse")?.id ?? "";
  const start = performance.now();
  await adaPerson.setOffline(false);
  await ada.page.evaluate(() => window.artel.file.saved());
  await ben.page.waitForFunction((id) => window.artel.file.get(id) !== undefined, last, { timeout: 120_000 });
  await ben.page.waitForFunction(
    (json) =>
      JSON.parse(json).every(({ id, x, y }: Record<string, string>) => {
        const props = window.artel.file.get(id ?? "")?.props;
        return props?.x === x && props?.y === y;
      }),
    JSON.stringify(
      offline
        .filter(({ props }) => props.type === "ellipse")
        .map(({ id, props }) => ({ id, x: props.x, y: props.y })),
    ),
  );
  console.log(`${EDITS} offline edits converged in ${Math.round(performance.now() - start)} ms`);

  await world.converged(file, ada, ben);
  expect(chunks, "Ada came back by a checkpoint").not.toEqual([]);
  expect(await ada.props("Card")).toEqual(moved);
  const mine = (objects: typeof offline): unknown[] =>
    objects.filter(({ props }) => props.type === "ellipse");
  expect(mine(await world.server.objects(file))).toEqual(mine(offline));
});

test("what a tab and its duplicate made offline arrives once, after both have closed", async () => {
  const file = await world.server.createFile();
  const [first, ada] = await world.join(file, "Ada");
  await first.stored();
  // Like the browser's Duplicate Tab, this copies the address and the session storage.
  const [popup] = await Promise.all([
    first.page.waitForEvent("popup"),
    first.page.evaluate(() => void window.open(location.href)),
  ]);
  const second = new Tab(popup);
  await second.ready();
  await second.saved();
  await ada.setOffline(true);

  for (const [tab, tool] of [
    [first, "r"],
    [second, "o"],
  ] as const) {
    await tab.page.bringToFront();
    await tab.draw(tool, [100, 100], [150, 150]);
    await tab.draw(tool, [200, 100], [250, 150]);
    await tab.stored();
  }
  await first.page.close();
  await second.page.close();

  await ada.setOffline(false);
  const third = await ada.open(file);
  await world.converged(file, third);
  expect((await third.tree()).split(", ").sort()).toEqual([
    "Ellipse 1",
    "Ellipse 2",
    "Rectangle 1",
    "Rectangle 2",
  ]);
});

test("with no network, the home page leads to a file seen before, with its images", async () => {
  const file = await world.import(CARD_FIG);
  const [before, ada] = await world.join(file, "Ada");
  await before.stored();
  // The card is white and the stand-in for its photo is grey.
  const photo = (tab: Tab): Promise<string> => tab.colorAt([160, 60]);
  await expect.poll(() => photo(before)).toMatch(/^#(?!(..)\1\1)/);
  const seen = await photo(before);
  await before.page.close();

  await ada.setOffline(true);
  const tab = new Tab(await ada.visit("/"));
  await tab.page.getByRole("link", { name: "card" }).click();
  await tab.ready();
  await expect.poll(() => photo(tab)).toBe(seen);
  expect(await tab.status.textContent()).not.toBe("Saved");
});

test("when the browser denies storage, the person is told, and edits still reach the server", async () => {
  const file = await world.server.createFile();
  const ada = await world.person("Ada");
  await world.share(file, ada);
  await ada.context.addInitScript(() => {
    const deny = (): never => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
    IDBFactory.prototype.open = deny;
    Object.defineProperty(window, "localStorage", { get: deny });
  });
  const tab = await ada.open(file);
  await tab.page.getByRole("alert").getByText("This browser will not store your edits").waitFor();
  await tab.draw("r", [100, 100], [200, 200]);
  await world.converged(file, tab);
  expect(await tab.tree()).toBe("Rectangle 1");
});

test("edits that lost their access while offline can be downloaded", async () => {
  const file = await world.server.createFile();
  const [tab, ada] = await world.join(file, "Ada");
  await ada.setOffline(true);
  await tab.draw("r", [100, 100], [200, 200]);
  await world.server.api("DELETE", `/files/${file}/members/${ada.id}`);
  await ada.setOffline(false);
  await expect.poll(() => tab.status.textContent()).toBe("Access ended");

  const download = async (): Promise<string> => {
    const [saved] = await Promise.all([
      tab.page.waitForEvent("download"),
      tab.page.getByRole("button", { name: "Download my edits" }).click(),
    ]);
    return readFile(await saved.path(), "utf8");
  };
  expect(await download()).toContain("Rectangle 1");
  await tab.stored();
  await tab.page.reload();
  expect(await download()).toContain("Rectangle 1");
});
