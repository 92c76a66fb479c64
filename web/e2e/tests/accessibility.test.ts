import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { press, seed } from "../harness/panel";
import { CARD_FIG } from "../harness/paths";
import { answer, button, choose, comment, editorIn, link, submit } from "../harness/screens";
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

test("axe finds no serious fault in a version's preview, a branch's review and the inbox", async () => {
  const file = await world.import(CARD_FIG);
  const [tab, ada] = await world.join(file, "Ada");
  const { page } = tab;
  const retitle = (id: string, text: string): Promise<unknown> =>
    world.server.api("POST", `/files/${id}/changes`, {
      operations: [{ op: "set", id: "1:3", props: { text } }],
    });
  const anchor = { page: await page.evaluate("artel.file.pages[0].id"), point: { x: 0, y: 0 } };
  await world.server.api("POST", `/files/${file}/threads`, { body: "@Ada Look", anchor, mentions: [ada.id] });
  await auditDialog(page, "Inbox, 1 unread");

  await world.server.api("POST", `/files/${file}/versions`, { name: "Draft" });
  const branch = await world.server.api<{ id: string }>("POST", `/files/${file}/branches`, {
    name: "Autumn",
  });
  await retitle(file, "Main's");
  await retitle(branch.id, "The branch's");
  await page.getByRole("tab", { name: "History" }).click();
  await page.getByRole("list", { name: "Versions" }).getByText("Draft", { exact: true }).click();
  await page.getByLabel("Compare with").selectOption("present");
  await page.getByRole("list", { name: "Changes" }).waitFor();
  await audit(page, "preview");

  await page.goto(page.url().replace(/files\/.*/, `files/${branch.id}`));
  await button(page, "Review").click();
  await page.getByRole("radio").first().waitFor();
  await audit(page, "review", "[role=dialog]");
});

test("axe finds no serious fault in a team's pages", async () => {
  const page = await (await world.person("Ada")).visit("/");
  await button(page, "New team").click();
  await answer(page, "New team", { Name: "Studio" }, "Create");
  await link(page, "Members").waitFor();
  await audit(page, "team");
  await link(page, "Members").click();
  await page.getByRole("list", { name: "Members" }).getByText("Ada").waitFor();
  await audit(page, "members", "main");
  await page.goBack();
  await button(page, "New project").first().click();
  await answer(page, "New project", { Name: "Brochures" }, "Create");
  await page.getByRole("heading", { name: "Brochures" }).waitFor();
  await audit(page, "project", "main");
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
  await button(page, /^Invite/).click();
  await submit(page.getByRole("dialog"), { Name: "Dan", Email: "dan@example.com" }, "Invite");
  await page.getByLabel("Invitation link").waitFor();
  await audit(page, "invitation", "[role=dialog]");
  await page.keyboard.press("Escape");
  await choose(button(page, /^Account: /), "Account settings");
  await audit(page, "settings", "main");
});
