// The steps that the tests of the properties panel, components and styles have in common.
import type { ArtelObject, PropsInput } from "@artel/client";
import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { button } from "./screens";
import type { Spot, Tab } from "./tab";

export function press(tab: Tab, name: string | RegExp): Promise<void> {
  return button(tab.page, name).click();
}

export function select(tab: Tab, name: string): Locator {
  return tab.page.getByRole("combobox", { name, exact: true });
}

export async function pick(tab: Tab, name: string, label: string): Promise<void> {
  await select(tab, name).selectOption({ label });
}

export function expectColor(tab: Tab, spot: Spot, color: string): Promise<void> {
  return expect.poll(() => tab.colorAt(spot)).toBe(color);
}

/** Makes a layer through the SDK, on the first page unless it has a parent. */
export function seed(tab: Tab, props: PropsInput, parent?: string): Promise<string> {
  return tab.page.evaluate((json) => {
    const { file } = window.artel;
    let id = "";
    file.edit((tx) => {
      id = tx.create({ parent: file.pages[0]?.id, ...JSON.parse(json) });
    });
    return id;
  }, JSON.stringify({ props, parent }));
}

export function solid(color: string): PropsInput {
  return { fills: [{ type: "solid", color }] };
}

export async function ofType(tab: Tab, type: string): Promise<ArtelObject[]> {
  return (await tab.objects()).filter(({ props }) => props.type === type);
}
