import { afterEach, beforeEach, expect, test } from "vitest";
import { expectColor, ofType, pick, press, seed, solid } from "../harness/panel";
import { answer, button, choose, dialog } from "../harness/screens";
import type { Spot, Tab } from "../harness/tab";
import { type Person, useWorld } from "../harness/world";

const world = useWorld();
let file: string;
let ada: Tab;
let ben: Tab;
let bens: Person;

beforeEach(async () => {
  file = await world.server.createFile();
  [[ada], [ben, bens]] = await Promise.all([world.join(file, "Ada"), world.join(file, "Ben")]);
});

afterEach(() => world.converged(file, ada, ben));

/** 160 by 60, with a white dot around (130, 30) and a label at its left. */
async function seedButton(type: string, name: string, [x, y]: Spot, color: string): Promise<string> {
  const id = await seed(ada, { type, name, x, y, width: 160, height: 60, ...solid(color) });
  await seed(
    ada,
    {
      type: "text",
      name: "Label",
      text: "Go",
      x: 20,
      y: 22,
      width: 16,
      height: 15,
      autoWidth: true,
      ...solid("#000000"),
    },
    id,
  );
  await seed(
    ada,
    { type: "ellipse", name: "Dot", x: 115, y: 15, width: 30, height: 30, ...solid("#ffffff") },
    id,
  );
  return id;
}

/** Drags a component from the assets panel, so that its middle is at the spot. */
async function place(tab: Tab, name: string, spot: Spot): Promise<void> {
  await tab.page.getByRole("tab", { name: "Assets" }).click();
  await tab.page.getByRole("region", { name: "Assets" }).getByRole("button", { name }).hover();
  await tab.page.mouse.down();
  await tab.page.mouse.move(...(await tab.onScreen(spot)), { steps: 4 });
  await tab.page.mouse.up();
  await tab.page.getByRole("heading", { name: "Instance", exact: true }).waitFor();
  await tab.page.getByRole("tab", { name: "File" }).click();
}

async function everyoneSees(spot: Spot, color: string): Promise<void> {
  for (const tab of [ada, ben]) await expectColor(tab, spot, color);
}

test("a component is made, placed, overridden by two people, changed, reset and detached", async () => {
  await seedButton("frame", "Button", [100, 100], "#ff0000");
  await ada.row("Button").click();
  await press(ada, "Create component");
  await ada.saved();
  await ada.press("Mod+z");
  expect(await ofType(ada, "frame")).toHaveLength(1);
  await ada.saved();
  await ada.press("Mod+Shift+z");
  expect(await ada.tree()).toBe("Button(Label, Dot)");
  expect(await ofType(ada, "frame")).toHaveLength(0);

  await place(ben, "Button", [180, 330]);
  await everyoneSees([105, 305], "#ff0000");
  await bens.setOffline(true);
  await ben.fill("Content of Label", "Buy now");
  await ada.click([230, 330], "ControlOrMeta");
  await ada.fill("Fill colour", "ff0");
  await bens.setOffline(false);
  await everyoneSees([230, 330], "#ffff00");
  await everyoneSees([230, 130], "#ffffff");
  await ada.press("Shift+Enter");
  await expect.poll(() => ada.field("Content of Label").inputValue()).toBe("Buy now");

  await ada.row("Button").last().click();
  await ada.fill("Fill colour", "00f");
  await everyoneSees([105, 305], "#0000ff");
  await everyoneSees([230, 330], "#ffff00");

  await press(ben, "Reset overrides");
  await everyoneSees([230, 330], "#ffffff");
  expect(await ben.field("Content of Label").inputValue()).toBe("Go");
  await ben.press("Mod+z");
  await press(ben, "Detach instance");
  await ada.fill("Fill colour", "0f0");
  await everyoneSees([105, 105], "#00ff00");
  await everyoneSees([105, 305], "#0000ff");
  await everyoneSees([230, 330], "#ffff00");
  expect(await ofType(ada, "instance")).toEqual([]);
  expect((await ofType(ada, "text")).map(({ props }) => props.text)).toEqual(["Go", "Buy now"]);
});

test("components are combined as variants, which cannot then be grouped", async () => {
  await seedButton("component", "Button/Loud", [60, 60], "#ff0000");
  await seedButton("component", "Button/Quiet", [300, 60], "#888888");
  await ada.row("Button/Loud").click();
  await ada.row("Button/Quiet").click({ modifiers: ["Shift"] });
  await press(ada, "Combine as variants");
  const combined = "Button(Variant=Loud(Label, Dot), Variant=Quiet(Label, Dot))";
  expect(await ada.tree()).toBe(combined);
  await everyoneSees([305, 65], "#888888");

  await ada.row("Button").click();
  await ada.press("Enter", "Mod+g");
  await ada.page.getByText("Variants stay directly in their set").waitFor();
  expect(await ada.tree()).toBe(combined);
});

test("overrides survive a change of variant and a swap, and nested instances follow", async () => {
  await seedButton("component", "Button", [60, 60], "#ff0000");
  await seedButton("component", "Chip", [300, 60], "#ff00ff");
  await ada.row("Button").click();
  await press(ada, "Add variant");
  await ada.fill("Variant", "Quiet");
  await ada.fill("Fill colour", "888");
  await ada.press("Shift+Enter");
  await ada.fill("Property 1", "Kind");
  expect(await ada.tree()).toBe("Button(Kind=Default(Label, Dot), Kind=Quiet(Label, Dot)), Chip(Label, Dot)");

  await place(ben, "Button", [580, 90]);
  await ben.fill("Content of Label", "Later");
  await pick(ben, "Kind", "Quiet");
  await everyoneSees([505, 65], "#888888");
  await press(ben, "Swap instance: Button");
  await button(dialog(ben.page, "Swap instance"), "Chip").click();
  await everyoneSees([505, 65], "#ff00ff");
  expect(await ben.field("Content of Label").inputValue()).toBe("Later");

  await seed(ada, {
    type: "component",
    name: "Card",
    x: 60,
    y: 300,
    width: 240,
    height: 120,
    ...solid("#eeeeee"),
  });
  await place(ada, "Chip", [180, 360]);
  await place(ben, "Card", [520, 360]);
  await everyoneSees([445, 335], "#ff00ff");
  await ada.click([305, 65]);
  await ada.fill("Fill colour", "0ff");
  await everyoneSees([445, 335], "#00ffff");

  await press(ben, "Swap nested instance: Chip");
  await button(dialog(ben.page, "Swap instance"), "Card").click();
  await ben.page.getByText("A component cannot contain an instance of itself.").waitFor();
  await press(ben, "Swap nested instance: Chip");
  await button(dialog(ben.page, "Swap instance"), "Button 2 variants").click();
  await everyoneSees([445, 335], "#ff0000");
  await everyoneSees([105, 335], "#00ffff");
  await press(ben, "Detach instance");
  expect(await ben.tree()).toMatch(/Card\(Button\)$/);
  await everyoneSees([445, 335], "#ff0000");
});

test("an instance made offline of a deleted component is drawn, and undo links it again", async () => {
  const main = await seedButton("component", "Button", [100, 100], "#ff0000");
  await expectColor(ben, [105, 105], "#ff0000");
  await bens.setOffline(true);
  await ada.row("Button").click();
  await ada.press("Delete");
  await ada.saved();
  await place(ben, "Button", [180, 330]);
  await bens.setOffline(false);
  await ben.page.getByText("Its main component was deleted.").waitFor();
  await everyoneSees([105, 105], "none");
  await everyoneSees([105, 305], "#ff0000");

  const [cleo] = await world.join(file, "Cleo");
  await cleo.click([105, 305]);
  await cleo.fill("Content of Label", "Still here");
  await expectColor(cleo, [230, 330], "#ffffff");
  await cleo.saved();

  await ada.press("Mod+z");
  await ben.page.getByText("Its main component was deleted.").waitFor({ state: "detached" });
  expect((await ofType(ben, "instance"))[0]?.props.component).toBe(main);
  await press(ben, "Go to main component");
  await ben.page.getByRole("heading", { name: "Component", exact: true }).waitFor();
  await ben.fill("Fill colour", "00f");
  await expectColor(ada, [105, 305], "#0000ff");
});

test("colour and text styles are made, applied, edited for everyone, unlinked and deleted", async () => {
  const component = await seedButton("component", "Button", [100, 100], "#ff0000");
  await seed(ada, { type: "instance", name: "Copy", component, x: 100, y: 300 });
  await seed(ada, {
    type: "rectangle",
    name: "Box",
    x: 400,
    y: 100,
    width: 80,
    height: 80,
    ...solid("#008000"),
  });
  await ada.row("Box").click();
  await press(ada, "Choose fill style");
  await press(ada, "New style…");
  await answer(ada.page, "New colour style", { Name: "Brand" }, "Create");
  await button(ada.page, "Fill style: Brand").waitFor();

  await ben.click([230, 330], "ControlOrMeta");
  await press(ben, "Choose fill style");
  await press(ben, "Brand");
  await everyoneSees([230, 330], "#008000");

  await press(ada, "Edit fill style");
  await answer(ada.page, "Edit colour style", { "Paint colour": "0000ff" }, "Save");
  await everyoneSees([440, 140], "#0000ff");
  await everyoneSees([230, 330], "#0000ff");
  await ada.press("Mod+z");
  await everyoneSees([230, 330], "#008000");

  // Linked while the style was being edited, the layer has the old colour and says so.
  await bens.setOffline(true);
  await ben.row("Button").click();
  await press(ben, "Choose fill style");
  await press(ben, "Brand");
  await ada.row("Box").click();
  await press(ada, "Unlink fill style");
  await ada.click([600, 500]);
  await press(ada, "Brand");
  await answer(ada.page, "Edit colour style", { Name: "Accent", "Paint colour": "ff8800" }, "Save");
  await bens.setOffline(false);
  await press(ben, "Update");
  await everyoneSees([105, 305], "#ff8800");
  await everyoneSees([440, 140], "#008000");

  await choose(button(ada.page, "New style"), "Text style…");
  await answer(ada.page, "New text style", { Name: "Large", "Font size": "20" }, "Create");
  await ben.click([128, 130], "ControlOrMeta");
  await press(ben, "Choose text style");
  await press(ben, /^Large /);
  await expect.poll(() => ada.props("Label")).toMatchObject({ fontSize: 20, height: 24 });
  await press(ada, /^Large /);
  await answer(ada.page, "Edit text style", { "Font size": "30" }, "Save");
  await expect.poll(() => ben.props("Label")).toMatchObject({ fontSize: 30, height: 36 });
  await press(ada, /^Large /);
  await press(ada, "Delete style");
  expect(await ben.field("Font size").inputValue()).toBe("30");
});
