import type { Page } from "playwright-core";
import type { Timing } from "./figure";

/** Text and icons in a design give far more colours than a blank canvas or a placeholder does. */
const FEWEST_COLORS = 50;

/**
 * Loads the address, and gives the milliseconds from the start of navigation until all that is in view is
 * painted and an edit is accepted; with `editable` false, until the first content is painted and a pan follows.
 */
export async function timeOpening(page: Page, url: string, editable: boolean, shot: string): Promise<Timing> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.goto(url, { waitUntil: "commit" });
  // Playwright's own waiting would first load a large script into the page.
  const ms = await page.evaluate(async (editable) => {
    const isReady = (): boolean => {
      const painted = document.querySelector<HTMLElement>('.canvas canvas[data-painted="true"]');
      if (!painted || (editable && !document.querySelector('.canvas[aria-busy="false"]'))) return false;
      const { file } = window.artel;
      // A huge page's first layer may come before what it holds.
      const hasContent = file.children(file.children(file.pages[0]?.id ?? "")[0] ?? "").length > 0;
      return hasContent && painted.dataset.awaited === "0";
    };
    await new Promise((resolve, reject) => {
      new MutationObserver(() => isReady() && resolve(undefined)).observe(document, {
        subtree: true,
        attributeFilter: ["data-painted", "aria-busy"],
      });
      setTimeout(() => reject(new Error("The page is not drawn after a minute")), 60_000);
    });
    const { file } = window.artel;
    const [first = ""] = file.children(file.pages[0]?.id ?? "");
    if (editable)
      Object.assign(window, { edit: file.edit((tx) => tx.set(first, { name: `${Date.now()}` })) });
    return performance.now();
  }, editable);
  const { metrics } = await session.send("Performance.getMetrics");
  const cpu = (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN) * 1000;

  const awaited = await page.locator(".canvas canvas").getAttribute("data-awaited");
  if (awaited !== "0")
    console.warn(`${awaited} instances in view were still blank, waiting for their components`);

  const clip = (await page.locator(".canvas").boundingBox()) ?? undefined;
  // The middle leaves out the toolbar and the banners.
  const middle = clip && { ...clip, y: clip.y + 100, height: clip.height - 200 };
  const picture = await page.screenshot({ clip: middle, path: `${shot}.png` });
  const colors = await countColors(page, picture);
  if (colors < FEWEST_COLORS) throw new Error(`${shot}.png has only ${colors} colours: nothing was drawn`);

  if (editable) {
    const refused = await page.evaluate<unknown[]>("edit.saved.then(({ refused }) => refused)");
    if (refused.length > 0) throw new Error(`The edit was refused: ${JSON.stringify(refused)}`);
  } else {
    const before = await page.evaluate(() => window.artel.editor.state.camera.x);
    await page.mouse.move(640, 400);
    await page.mouse.wheel(200, 0);
    await page.waitForFunction((x) => window.artel.editor.state.camera.x !== x, before);
  }
  return { ms, cpu };
}

function countColors(page: Page, png: Buffer): Promise<number> {
  return page.evaluate(async (text) => {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const bitmap = await createImageBitmap(new Blob([bytes]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context?.drawImage(bitmap, 0, 0);
    const pixels = context?.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer;
    return new Set(new Uint32Array(pixels ?? new ArrayBuffer(0))).size;
  }, png.toString("base64"));
}
