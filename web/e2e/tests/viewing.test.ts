import { expect, test } from "vitest";
import { Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();

async function expectSameView(leader: Tab, follower: Tab): Promise<void> {
  const miss = async (): Promise<number> => {
    const [[x, y], [theirX, theirY]] = [await leader.onScreen([0, 0]), await follower.onScreen([0, 0])];
    return Math.hypot(x - theirX, y - theirY);
  };
  await expect.poll(miss).toBeLessThan(1);
}

test("a follower shares the leader's view and page until they move, and a presenter gathers everyone", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  const [ben] = await world.join(file, "Ben", "view");
  await ben.page.getByRole("button", { name: "Follow Ada" }).click();
  await ada.page.getByRole("button", { name: "Add page" }).click();
  await expect.poll(() => new URL(ben.page.url()).search).toContain("page=");
  await ada.ready();
  await ada.hover([100, 100]);
  await ada.page.mouse.wheel(-200, -100);
  await ada.page.waitForFunction(() => window.artel.editor.state.camera.x !== 0);
  await expectSameView(ada, ben);

  await ben.hover([100, 100]);
  await ben.page.mouse.wheel(50, 50);
  await ben.page.getByText("Following Ada").waitFor({ state: "detached" });

  await ada.page.getByRole("button", { name: "Follow me" }).click();
  await ada.page.getByText("Presenting to 1 person").waitFor();
  await expectSameView(ada, ben);
  await ada.page.getByRole("button", { name: "Stop" }).click();
  await ben.page.getByText("Following Ada").waitFor({ state: "detached" });
});

test("a pasted image is drawn at once, and for others at the size that they need, after a retry", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  const [ben, person] = await world.join(file, "Ben");
  const asked: string[] = [];
  let refusing = true;
  await person.context.route(/\/blobs\/assets\//, (route) => {
    asked.push(new URL(route.request().url()).pathname);
    return refusing ? route.fulfill({ status: 404 }) : route.continue();
  });
  await ada.page.evaluate(async () => {
    const canvas = new OffscreenCanvas(400, 200);
    const context = canvas.getContext("2d");
    if (!context) return;
    for (const [x, color] of [
      [0, "#ff0000"],
      [200, "#0000ff"],
    ] as const) {
      context.fillStyle = color;
      context.fillRect(x, 0, 200, 200);
    }
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "Flag.png", { type: "image/png" }));
    document.body.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
    );
  });
  await ben.row("Flag").waitFor();
  const { x, y } = (await ben.props("Flag")) ?? {};
  const spot = [Number(x) + 50, Number(y) + 50] as const;
  await expect.poll(() => ada.colorAt(spot)).toBe("#ff0000");
  expect(await ben.colorAt(spot)).toMatch(/^#[78].00[78].$/);
  await expect.poll(() => asked.length).toBeGreaterThan(0);
  refusing = false;
  await expect.poll(() => ben.colorAt(spot)).toBe("#ff0000");
  expect(asked.filter((path) => !path.endsWith("/512"))).toEqual([]);
});

test("a large page shows its progress, and can be looked at while it arrives", async () => {
  const { id } = await world.server.api<{ id: string }>("POST", "/generated-files", {
    bytes: 4 << 20,
    pages: 1,
  });
  const person = await world.person("Ada");
  await world.share(id, person);
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  type Ticket = { prefetch: { chunks: string[] } };
  const { prefetch } = await world.server.api<Ticket>("POST", `/files/${id}/open`, { prefetch: "" });
  await person.context.route(new RegExp(`${prefetch.chunks[4]}`), async (route) => {
    await released;
    await route.continue();
  });
  const tab = new Tab(await person.visit(`/files/${id}`));
  await tab.page.getByText("You can look around now").waitFor();
  const bar = tab.page.getByRole("progressbar", { name: "Loading the page" });
  await expect.poll(async () => Number(await bar.getAttribute("value"))).toBeGreaterThan(0);
  expect(Number(await bar.getAttribute("value"))).toBeLessThan(1);
  await tab.page.locator('.canvas canvas[data-painted="true"]').waitFor();
  const [before] = await tab.onScreen([0, 0]);
  await tab.page.mouse.move(640, 400);
  await tab.page.mouse.wheel(100, 0);
  await expect.poll(async () => (await tab.onScreen([0, 0]))[0]).toBe(before - 100);

  release();
  await tab.ready();
  await bar.waitFor({ state: "detached" });
});
