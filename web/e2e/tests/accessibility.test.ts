import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { press, seed } from "../harness/panel";
import { button, choose, comment, editorIn, link } from "../harness/screens";
import type { Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

declare global {
  interface Window {
    axe?: typeof axe;
  }
}

const world = useWorld();

/** In both themes. `scope` narrows it to what has just opened, since a whole editor takes axe a while. */
async function audit(page: Page, what: string, scope = "html"): Promise<void> {
  await page.locator(scope).last().waitFor();
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const faults = await page.evaluate(async (scope) => {
      // Text that is still fading in has too little contrast.
      const passing = document
        .getAnimations()
        .filter(({ effect }) => effect?.getTiming().iterations !== Infinity);
      await Promise.allSettled(passing.map(({ finished }) => finished));
      const results = await window.axe?.run(scope, { resultTypes: ["violations"] });
      return results?.violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    }, scope);
    expect.soft(faults, `${what}, ${colorScheme}`).toEqual([]);
  }
}

async function auditDialog(page: Page, opener: string): Promise<void> {
  await button(page, opener).first().click();
  await audit(page, opener, "[role=dialog]");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function openSample(): Promise<Tab> {
  const page = await (await world.person("Ada")).visit("/drafts");
  await button(page, "Start from a sample").click();
  return editorIn(page);
}

test("axe finds no serious fault in the properties panel and its flyouts", async () => {
  const tab = await openSample();
  const { page } = tab;
  await audit(page, "page");
  await auditDialog(page, "Brand");
  await tab.click([520, 670]);
  await page.getByRole("tab", { name: "Assets" }).click();
  await audit(page, "instance and assets", ".sidebar");
  await page.getByRole("tab", { name: "File" }).click();
  await auditDialog(page, "Swap instance: Button");
  await auditDialog(page, "Choose fill style");
  await press(tab, "Go to main component");
  await page.getByRole("heading", { name: "Variant" }).waitFor();
  await tab.press("Shift+Enter");
  await audit(page, "component set", ".sidebar.right");

  const fills = [
    { type: "linear", stops: ["#ff0000", "#0000ff"].map((color, offset) => ({ color, offset })) },
  ];
  const look = { fills, strokes: [{ type: "solid", color: "#000000" }], effects: [{ type: "dropShadow" }] };
  await seed(tab, {
    type: "text",
    name: "Words",
    text: "Hello",
    fontFamily: "Lost Grotesk",
    y: -60,
    ...look,
  });
  await seed(tab, { type: "rectangle", name: "Photo", fills: [{ type: "image", fit: "crop" }], mask: true });
  await tab.row("Photo").click();
  await auditDialog(page, "Pick fill colour");
  await tab.row("Words").click();
  await audit(page, "text", ".sidebar");
  for (const opener of ["Font: Lost Grotesk", "Pick fill colour", "Stroke settings", "Effect settings"])
    await auditDialog(page, opener);
});

test("axe finds no serious fault in the editor's other panels, menus and dialogs", async () => {
  const tab = await openSample();
  const { page } = tab;
  for (const opener of ["Share", "Export"]) await auditDialog(page, opener);
  await tab.press("Shift+/");
  await audit(page, "shortcuts", "[role=dialog]");
  await tab.press("Escape");
  await page.mouse.click(...(await tab.onScreen([520, 670])), { button: "right" });
  await audit(page, "context menu", "[role=menu]");
  await tab.press("Escape");
  await page.getByRole("tab", { name: "History" }).click();
  await audit(page, "history", ".sidebar.right");
  await comment(tab, [200, 300], "Bolder?");
  await audit(page, "comments");
});

test("axe finds no serious fault in signing in and the file browser", async () => {
  const stranger = await (await world.firstUser()).visit("/");
  await audit(stranger, "sign-in", "form");
  await world.server.createFile("Poster");
  const page = await (await world.firstUser()).visit(world.server.signIn);
  await page.getByRole("link", { name: "Poster" }).waitFor();
  await audit(page, "files");
  await auditDialog(page, "Set up your account");
  await link(page, "Trash").click();
  await audit(page, "no files", ".empty-state");
  await link(page, "People").click();
  await audit(page, "people", "main");
  await choose(button(page, /^Account: /), "Account settings");
  await audit(page, "settings", "main");
});
