import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { CARD_FIG } from "../harness/paths";
import { Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();

const button = ({ page }: Tab, name: string): Locator => page.getByRole("button", { name, exact: true });
const versions = ({ page }: Tab): Locator => page.getByRole("list", { name: "Versions" });
const openHistory = ({ page }: Tab): Promise<void> => page.getByRole("tab", { name: "History" }).click();

function set({ page }: Tab, id: string, props: Record<string, string | number>): Promise<void> {
  return page.evaluate(({ id, props }) => void window.artel.file.edit((tx) => tx.set(id, props)), {
    id,
    props,
  });
}

async function answer(tab: Tab, opener: string, name: string): Promise<void> {
  await button(tab, opener).click();
  await tab.page.getByRole("dialog").getByRole("textbox").fill(name);
  await tab.press("Enter");
  await tab.page.getByRole("dialog").waitFor({ state: "detached" });
}

async function preview(tab: Tab, name: string): Promise<void> {
  await versions(tab).getByText(name, { exact: true }).click();
  await tab.page.getByRole("region", { name: "Version preview" }).getByText(name, { exact: true }).waitFor();
}

async function restore(tab: Tab): Promise<void> {
  await button(tab, "Restore this version").click();
  await button(tab, "Save a version").waitFor();
}

async function arrive(tab: Tab, where: RegExp): Promise<void> {
  await tab.page.waitForFunction((source) => new RegExp(source).test(window.artel?.file.id), where.source);
  await tab.ready();
}

test("a version is named, previewed and restored, and a branch is merged with a conflict", async () => {
  const file = await world.import(CARD_FIG);
  const [ada] = await world.join(file, "Ada");
  await openHistory(ada);
  await set(ada, "1:3", { text: "Lake Ladoga" });
  await answer(ada, "Save a version", "Ladoga");
  const named = await ada.objects();
  await ada.row("Card").click();
  await ada.press("Delete");
  await ada.saved();

  await preview(ada, "Ladoga");
  expect(await ada.objects()).toEqual(named);
  await ada.page.getByLabel("Compare with").selectOption("present");
  await ada.page.getByRole("list", { name: "Changes" }).getByText("added").waitFor();
  expect(await ada.page.locator('.highlights [data-change="added"]').getAttribute("d")).not.toBe("");
  await ada.row("Card").click();
  await ada.press("Delete");
  expect(await ada.objects()).toEqual(named);
  await restore(ada);
  expect(await world.server.objects(file)).toEqual(named);
  await world.converged(file, ada);

  await answer(ada, "New branch", "Autumn");
  await arrive(ada, new RegExp(`^${file}.`));
  await set(ada, "1:3", { text: "Lake Onega", opacity: 0.5 });
  const onMain = [{ op: "set", id: "1:3", props: { text: "Lake Ilmen", name: "Heading" } }];
  await world.server.api("POST", `/files/${file}/changes`, { operations: onMain });
  await button(ada, "Review").click();
  await ada.page.getByRole("radio", { name: "Main Lake Ilmen" }).waitFor();
  expect(await button(ada, "Merge").isDisabled()).toBe(true);
  await ada.page.getByRole("radio", { name: "Branch Lake Onega" }).check();

  // Main moves on under the review.
  const again = [{ op: "set", id: "1:3", props: { text: "Lake Peipus" } }];
  await world.server.api("POST", `/files/${file}/changes`, { operations: again });
  await button(ada, "Merge").click();
  await ada.page.getByRole("radio", { name: "Main Lake Peipus" }).waitFor();
  await ada.page.getByRole("radio", { name: "Branch Lake Onega" }).check();
  await button(ada, "Merge").click();
  await arrive(ada, new RegExp(`^${file}$`));
  await world.converged(file, ada);
  expect(await ada.props("Heading")).toMatchObject({ text: "Lake Onega", opacity: 0.5 });
  await openHistory(ada);
  await versions(ada).getByText("Before a merge").waitFor();
  await button(ada, "Show 1 archived").waitFor();
});

test("the second version previewed is restored, and a colleague's unsent edits land on top", async () => {
  const file = await world.import(CARD_FIG);
  const [ada] = await world.join(file, "Ada");
  const [ben, benPerson] = await world.join(file, "Ben");
  await openHistory(ada);
  for (const name of ["One", "Two"]) {
    await set(ada, "1:3", { text: name });
    await answer(ada, "Save a version", name);
  }
  await set(ada, "1:3", { text: "Three" });
  await world.converged(file, ada, ben);
  const before = await ada.objects();
  await benPerson.setOffline(true);
  await set(ben, "1:3", { opacity: 0.25 });
  await ben.draw("r", [400, 40], [440, 80]);

  await preview(ada, "One");
  await preview(ada, "Two");
  await restore(ada);
  await ada.draw("o", [400, 140], [440, 180]);
  await benPerson.setOffline(false);
  await world.converged(file, ben, ada);
  expect(await ada.props("Title")).toMatchObject({ text: "Two", opacity: 0.25 });
  expect(await ada.tree()).toMatch(/Rectangle/);
  expect(await ada.tree()).toMatch(/Ellipse/);
  await preview(ada, "Before a restore");
  expect(await ada.objects()).toEqual(before);
});

test("a search on the home page leads to the layer", async () => {
  const file = await world.import(CARD_FIG);
  const ada = await world.person("Ada");
  await world.share(file, ada);
  await expect.poll(() => world.server.api("GET", `/search?q=baikal&file=${file}`)).toHaveProperty("items.0");
  const tab = new Tab(await ada.visit("/"));
  await tab.page.getByRole("searchbox").pressSequentially("lake bai");
  await tab.page.getByRole("link", { name: "Lake Baikal Text" }).click();
  await tab.ready();
  await expect.poll(() => tab.selection()).toEqual(["Title"]);
});
