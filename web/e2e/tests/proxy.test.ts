import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { VIEWPORT } from "../harness/browser";
import { Link } from "../harness/link";
import { Nginx } from "../harness/nginx";
import { CARD_FIG } from "../harness/paths";
import { account, button, comment, dialog, editorIn, link, rows, signIn } from "../harness/screens";
import { Person, useWorld } from "../harness/world";

const nginx = await Nginx.reserve();
const world = useWorld(["--public-url", nginx.url]);
beforeAll(() => nginx.start(world.server.port));
afterAll(() => nginx.close());

async function signedIn(name: string): Promise<[Page, string]> {
  const email = `${name.toLowerCase()}@example.com`;
  const id = await account(world, name, email);
  // Chromium runs no service worker under a certificate that it does not trust.
  const context = await world.browser.newContext({
    viewport: VIEWPORT,
    ignoreHTTPSErrors: true,
    serviceWorkers: "block",
  });
  world.people.push(new Person(id, context, await Link.to(world.server)));
  const page = await context.newPage();
  await page.goto(nginx.url);
  await signIn(page, email);
  await link(page, "Drafts").waitFor();
  return [page, id];
}

test("behind nginx with TLS, a link opened while signed in gives a socket, signed URLs and live comments", async () => {
  const [adas] = await signedIn("Ada");
  await adas.locator("input[type=file]").setInputFiles(CARD_FIG);
  await link(adas, "Open").click();
  const ada = await editorIn(adas);
  await button(adas, "Share").click();
  await adas.getByLabel("The link's role").selectOption("edit");
  await button(adas, "Create link").click();
  const shared = await adas.getByLabel("Link to edit").inputValue();
  expect(new URL(shared).origin).toBe(nginx.url);

  const [bens, benId] = await signedIn("Ben");
  expect(await bens.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
  const socket = bens.waitForEvent("websocket");
  const blobs = ["data", "assets"].map((shelf) =>
    bens.waitForResponse(new RegExp(`/blobs/${shelf}/.*signature=`)),
  );
  await bens.goto(shared);
  const ben = await editorIn(bens);
  expect(new URL((await socket).url()).origin).toBe(nginx.url.replace("https", "wss"));
  for (const blob of await Promise.all(blobs))
    expect([new URL(blob.url()).origin, blob.status()]).toEqual([nginx.url, 200]);
  expect(await bens.evaluate(() => window.artel.file.user)).toEqual({ id: benId, name: "Ben" });
  await rows(adas, "People with access").getByText("ben@example.com · By a link").waitFor();

  await ben.draw("o", [-80, 0], [-20, 60]);
  await world.converged(await bens.evaluate(() => window.artel.file.id), ada, ben);
  expect(await ada.tree()).toContain("Ellipse 1");
  await comment(ben, [160, 100], "Through the proxy");
  await adas.locator(".pin").waitFor();

  await button(dialog(adas, /^Share/), "Withdraw").click();
  await expect.poll(() => ben.status.textContent()).toBe("Access ended");
});
