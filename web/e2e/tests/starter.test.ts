import { expect, test } from "vitest";
import { expectColor, ofType, press } from "../harness/panel";
import { answer, button, choose, editorIn, expectFiles, link } from "../harness/screens";
import { useWorld } from "../harness/world";

const world = useWorld();

test("the first user finds a starter file, made of components and styles", async () => {
  const page = await (await world.firstUser()).visit(world.server.signIn);
  await expectFiles(page, "Getting started");
  await page.getByRole("link", { name: "Getting started" }).click();
  const tab = await editorIn(page);
  await expect.poll(() => ofType(tab, "instance")).toHaveLength(7);
  await press(tab, "Brand");
  await answer(page, "Edit colour style", { "Paint colour": "ff0000" }, "Save");
  await tab.press("Shift+1");
  await expectColor(tab, [520, 670], "#ff0000");
  await tab.saved();

  await link(page, "Files").click();
  await choose(button(page, "Actions for Getting started"), "Move to trash");
  await page.getByText("No files yet").waitFor();
});

test("an empty list offers the starter file to anyone", async () => {
  const page = await (await world.person("Ben")).visit("/drafts");
  await button(page, "Start from a sample").click();
  const tab = await editorIn(page);
  await tab.row("Start here").waitFor();
  expect(await ofType(tab, "component")).toHaveLength(4);
});

test("a list that cannot be loaded says so, and comes back by itself", async () => {
  const person = await world.person("Cleo");
  const page = await person.visit("/drafts");
  await page.getByText("No files yet").waitFor();
  await person.setOffline(true);
  await page.getByText("No files in this browser").waitFor();
  await person.setOffline(false);
  await page.getByText("No files yet").waitFor();
  await expect.poll(() => page.getByText("The server cannot be reached").count()).toBe(0);
});
