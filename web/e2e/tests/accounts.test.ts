import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { CARD_FIG } from "../harness/paths";
import {
  account,
  answer,
  button,
  choose,
  dialog,
  editorIn,
  expectFiles,
  link,
  PASSWORD,
  pathOf,
  rows,
  signIn,
  submit,
} from "../harness/screens";
import { useWorld } from "../harness/world";

const world = useWorld();

async function member(file: string, name: string): Promise<{ id: string; email: string }> {
  const email = `${name.toLowerCase()}@example.com`;
  const id = await account(world, name, email);
  await world.server.api("PUT", `/files/${file}/members/${id}`, { role: "edit" });
  return { id, email };
}

/** The stores and caches of this browser that hold anything, other than the app itself. */
function holdings(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const done = <T>(request: IDBRequest<T>): Promise<T> =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await done(indexedDB.open("artel"));
    const found = (await caches.keys()).filter((name) => !name.startsWith("workbox"));
    for (const name of database.objectStoreNames) {
      if ((await done(database.transaction(name).objectStore(name).count())) > 0) found.push(name);
    }
    database.close();
    return [...found, ...Object.keys(localStorage)];
  });
}

test("signing out sends waiting edits first, closes other tabs, and leaves nothing in the browser", async () => {
  const file = await world.import(CARD_FIG);
  const other = await world.server.createFile("Other");
  const { id, email } = await member(file, "Ada");
  await world.server.api("PUT", `/files/${other}/members/${id}`, { role: "view" });
  const browser = await world.firstUser();
  const page = await browser.visit(`/files/${file}`);
  await signIn(page, email, "a wrong password");
  await page.getByRole("alert").getByText("The address or the password is wrong.").waitFor();
  await signIn(page, " ADA@example.com ");
  const tab = await editorIn(page);
  await tab.stored();

  await browser.setOffline(true);
  await tab.draw("o", [-80, 0], [-20, 60]);
  await link(page, "Files").click();
  await page.getByText("Available offline").waitFor();
  await expectFiles(page, "card");
  await page.getByText("edits of yours to card").waitFor();
  await browser.setOffline(false);
  await expectFiles(page, "Other", "card");
  const second = await browser.open(other);

  await choose(button(page, /^Account: /), "Sign out");
  for (const each of [page, second.page])
    await each.getByRole("heading", { name: "Sign in to Artel" }).waitFor();
  expect((await world.server.objects(file)).map(({ props }) => props.name)).toContain("Ellipse 1");
  await expect.poll(() => holdings(page)).toEqual([]);
});

test("edits that outlive their sign-in are hidden from the next person, and wait for their author", async () => {
  const file = await world.server.createFile("Plan");
  const [ben, cleo] = [await member(file, "Ben"), await member(file, "Cleo")];
  const setActive = (active: boolean): Promise<unknown> =>
    world.server.api("PATCH", `/users/${ben.id}`, { active });
  const browser = await world.firstUser();
  const page = await browser.visit(`/files/${file}`);
  await signIn(page, ben.email);
  const tab = await editorIn(page);
  await tab.stored();
  await browser.setOffline(true);
  await tab.draw("r", [100, 100], [200, 200]);
  await setActive(false);
  await browser.setOffline(false);
  await page.getByText("This browser holds unsent edits.").waitFor();
  await expect.poll(() => holdings(page)).toEqual(["outbox"]);

  await signIn(page, cleo.email);
  await tab.ready();
  await tab.saved();
  expect(await tab.tree()).toBe("");
  await link(page, "Files").click();
  await choose(button(page, /^Account: /), "Sign out");

  // Without the file, signing out cannot send them, and says so.
  await setActive(true);
  await world.server.api("DELETE", `/files/${file}/members/${ben.id}`);
  await signIn(page, ben.email);
  await choose(button(page, /^Account: /), "Sign out");
  await button(dialog(page, "Sign out?"), "Download my edits").waitFor();
  await answer(page, "Sign out?", {}, "Cancel");

  await world.server.api("PUT", `/files/${file}/members/${ben.id}`, { role: "edit" });
  await link(page, "Open and send").click();
  await tab.ready();
  await world.converged(file, tab);
  expect(await tab.tree()).toBe("Rectangle 1");
});

test("edits that the browser cannot store are offered as a download when their sign-in ends", async () => {
  const file = await world.server.createFile();
  const eve = await world.person("Eve");
  await world.share(file, eve);
  await eve.context.addInitScript(() => {
    IDBFactory.prototype.open = (): never => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
  });
  const tab = await eve.open(file);
  await eve.setOffline(true);
  await tab.draw("r", [100, 200], [200, 300]);
  await world.server.api("PATCH", `/users/${eve.id}`, { active: false });
  await eve.setOffline(false);
  await tab.page.getByRole("heading", { name: "Sign in to Artel" }).waitFor();
  const [saved] = await Promise.all([
    tab.page.waitForEvent("download"),
    button(tab.page, "Download my edits").click(),
  ]);
  expect(await readFile(await saved.path(), "utf8")).toContain("Rectangle 1");
});

test("a person changes their password and keys, and an administrator resets and deactivates them", async () => {
  await account(world, "Dan", "dan@example.com");
  const dan = await (await world.firstUser()).visit("/account");
  await signIn(dan, "dan@example.com");
  await submit(
    dan,
    { "Current password": "not this one", "New password": "another password" },
    "Change password",
  );
  await dan.getByText("The current password is wrong.").waitFor();
  await submit(dan, { "Current password": PASSWORD }, "Change password");
  await dan.getByText("Your password was changed").waitFor();

  await button(dan, "New key").click();
  await answer(dan, "New API key", { Name: "Script" }, "Create");
  const headers = {
    authorization: `Bearer ${await dan.getByRole("textbox", { name: "API key" }).inputValue()}`,
  };
  const keyStatus = async (): Promise<number> =>
    (await fetch(`${world.server.url}/api/v1/me`, { headers })).status;
  expect(await keyStatus()).toBe(200);
  await dan.keyboard.press("Escape");
  await button(dan, "Delete Script").click();
  await answer(dan, "Delete this key?", {}, "Delete");
  await expect.poll(() => rows(dan, "API keys").count()).toBe(0);
  expect(await keyStatus()).toBe(401);

  const admin = await (await world.firstUser()).visit(world.server.signIn);
  await link(admin, "People").click();
  await choose(button(admin, "Actions for Dan"), "Reset password…");
  await answer(admin, "Reset the password?", {}, "Reset");
  await dan.getByRole("heading", { name: "Sign in to Artel" }).waitFor();
  await dan.goto(new URL(pathOf(await admin.getByLabel("Invitation link").inputValue()), dan.url()).href);
  await submit(dan, { Password: "a third password" }, "Continue");
  await link(dan, "Drafts").waitFor();

  await admin.keyboard.press("Escape");
  await choose(button(admin, "Actions for Dan"), "Make administrator");
  await link(dan, "People").waitFor();
  await choose(button(admin, "Actions for Dan"), "Deactivate…");
  await answer(admin, "Deactivate this account?", {}, "Deactivate");
  await dan.getByRole("heading", { name: "Sign in to Artel" }).waitFor();
});
