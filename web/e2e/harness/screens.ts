// The steps that the tests of accounts, sharing and comments have in common.
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { type Spot, Tab } from "./tab";
import type { World } from "./world";

export const PASSWORD = "correct horse battery";

type Scope = Page | Locator;

export function button(scope: Scope, name: string | RegExp): Locator {
  return scope.getByRole("button", { name, exact: true });
}

export function link(scope: Scope, name: string): Locator {
  return scope.getByRole("link", { name, exact: true });
}

export function dialog(page: Page, name: string | RegExp): Locator {
  return page.getByRole("dialog", { name, exact: true });
}

export function rows(scope: Scope, list: string): Locator {
  return scope.getByRole("list", { name: list, exact: true }).getByRole("listitem");
}

export async function submit(scope: Scope, fields: Record<string, string>, action: string): Promise<void> {
  for (const [label, value] of Object.entries(fields))
    await scope.getByLabel(label, { exact: true }).fill(value);
  await button(scope, action).click();
}

/** Fills in the dialog with this title, and waits for it to go. */
export async function answer(
  page: Page,
  title: string,
  fields: Record<string, string>,
  action: string,
): Promise<void> {
  await submit(dialog(page, title), fields, action);
  await dialog(page, title).waitFor({ state: "detached" });
}

export async function choose(menu: Locator, item: string): Promise<void> {
  await menu.click();
  await menu.page().getByRole("menuitem", { name: item, exact: true }).click();
}

/** Everyone reaches the server at an address of their own, so a link is passed on without its origin. */
export function pathOf(url: string): string {
  return url.slice(new URL(url).origin.length);
}

export async function editorIn(page: Page): Promise<Tab> {
  const tab = new Tab(page);
  await tab.ready();
  return tab;
}

export function expectFiles(page: Page, ...names: string[]): Promise<void> {
  return expect
    .poll(async () => (await rows(page, "Files").locator("strong").allTextContents()).sort())
    .toEqual(names);
}

/** An account whose password is `PASSWORD`. Returns its id. */
export async function account({ server }: World, name: string, email: string): Promise<string> {
  const { id } = await server.api<{ id: string }>("POST", "/users", { name, email });
  const { url } = await server.api<{ url: string }>("POST", `/users/${id}/invitation`);
  await server.api("POST", "/auth/accept", { code: new URL(url).hash.slice(1), password: PASSWORD });
  return id;
}

export async function signIn(page: Page, email: string, password: string = PASSWORD): Promise<void> {
  await submit(page, { Email: email, Password: password }, "Sign in");
}

/** Starts a thread with the comment tool, which stays in hand. */
export async function comment(tab: Tab, spot: Spot, body: string): Promise<Locator> {
  await button(tab.page, "Comment").click();
  await tab.click(spot);
  await tab.field("Add a comment").fill(body);
  await tab.press("Enter");
  const thread = dialog(tab.page, "Thread");
  await thread.waitFor();
  return thread;
}
