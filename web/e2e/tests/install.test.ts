import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { LAUNCH } from "../harness/browser";
import { useWorld } from "../harness/world";

const world = useWorld();

test("Chromium finds the app installable", async () => {
  // Nothing installs from a private window, which is what an ordinary context is.
  const profile = await chromium.launchPersistentContext("", LAUNCH);
  const page = await (await world.person("Ada", profile)).visit("/");
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  const devtools = await profile.newCDPSession(page);
  const manifest = await devtools.send("Page.getAppManifest");
  expect(manifest.errors).toEqual([]);
  expect(JSON.parse(manifest.data ?? "")).toMatchObject({ name: "Artel", display: "standalone" });
  expect(await devtools.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });
});

test("a new version takes over and offers a reload", async () => {
  const page = await (await world.person("Ada")).visit("/");
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  // To the browser, a worker at another address is a new version, just as one with other bytes is.
  await page.evaluate(() => navigator.serviceWorker.register("/sw.js?next").then(() => undefined));
  await page.getByText("A new version of Artel is ready.").waitFor();
});
