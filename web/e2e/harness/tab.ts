import type { ArtelFile, ArtelObject, Props } from "@artel/client";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

declare global {
  interface Window {
    artel: { file: ArtelFile; editor: { state: { camera: { x: number; y: number; zoom: number } } } };
  }
}

/** A point on the file's page. */
export type Spot = readonly [x: number, y: number];

/** One tab of the editor, worked by mouse and keyboard. */
export class Tab {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  get status(): Locator {
    return this.page.getByLabel("Save status");
  }

  row(name: string): Locator {
    return this.page.getByRole("treeitem", { name, exact: true });
  }

  field(label: string): Locator {
    return this.page.getByRole("textbox", { name: label, exact: true });
  }

  async ready(): Promise<void> {
    try {
      await this.page.locator('.canvas[aria-busy="false"]').waitFor();
    } catch (cause) {
      throw new Error(`The file did not open. The page says: ${await this.page.innerText("body")}`, {
        cause,
      });
    }
    await this.#painted();
  }

  async saved(): Promise<void> {
    await expect.poll(() => this.status.textContent()).toBe("Saved");
  }

  /** Waits until the app is cached and IndexedDB is idle. No person closes a tab as fast as a test does. */
  async stored(): Promise<void> {
    await this.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
    await this.page.evaluate(async () => {
      const opening = indexedDB.open("artel");
      await new Promise((opened) => opening.addEventListener("success", opened));
      const database = opening.result;
      // Each read queues behind a write: the one under way, then the one that was waiting for it.
      for (let turn = 0; turn < 3; turn++) {
        const transaction = database.transaction([...database.objectStoreNames]);
        transaction.objectStore("outbox").count();
        await new Promise((done) => transaction.addEventListener("complete", done));
      }
      database.close();
    });
  }

  /** In the form and order of the server's `document` route. */
  async objects(): Promise<ArtelObject[]> {
    const json = await this.page.evaluate(async () => {
      const { file } = window.artel;
      await Promise.all(file.children("0:0").map((page) => file.loadPage(page)));
      const below = (id: string): unknown[] =>
        file.children(id).flatMap((child) => [file.get(child), ...below(child)]);
      return JSON.stringify(below("0:0"));
    });
    return JSON.parse(json);
  }

  /** The properties of the layer with this name. */
  async props(name: string): Promise<Props | undefined> {
    return (await this.objects()).find(({ props }) => props.name === name)?.props;
  }

  /** The first page's layers by name, back to front, such as `Group 1(Rectangle 1, Ellipse 1)`. */
  tree(): Promise<string> {
    return this.page.evaluate(() => {
      const { file } = window.artel;
      const list = (parent: string): string =>
        file
          .children(parent)
          .map((id) => {
            const { name, text } = file.get(id)?.props ?? {};
            return `${name ?? text}${file.children(id).length > 0 ? `(${list(id)})` : ""}`;
          })
          .join(", ");
      return list(file.pages[0]?.id ?? "");
    });
  }

  /** The names of the selected rows of the layers panel, front to back. */
  selection(): Promise<string[]> {
    return this.page.getByRole("treeitem", { selected: true }).allTextContents();
  }

  onScreen(spot: Spot): Promise<[number, number]> {
    return this.page.evaluate(([pageX, pageY]): [number, number] => {
      const { x, y, zoom } = window.artel.editor.state.camera;
      const canvas = document.querySelector(".canvas")?.getBoundingClientRect() ?? { x: 0, y: 0 };
      return [canvas.x + x + pageX * zoom, canvas.y + y + pageY * zoom];
    }, spot);
  }

  /** The colour that the scene has drawn at a spot, as `#rrggbb`, or "none". */
  async colorAt(spot: Spot): Promise<string> {
    await this.#painted();
    return this.page.evaluate(
      ([x, y]) => {
        const canvas = document.querySelector<HTMLCanvasElement>(".canvas canvas");
        const { left = 0, top = 0 } = canvas?.getBoundingClientRect() ?? {};
        const [red, green, blue, alpha] =
          canvas?.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data ?? [];
        return alpha
          ? `#${[red, green, blue].map((part) => part?.toString(16).padStart(2, "0")).join("")}`
          : "none";
      },
      await this.onScreen(spot),
    );
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key.replace("Mod", "ControlOrMeta"));
  }

  async hover(spot: Spot): Promise<void> {
    await this.page.mouse.move(...(await this.onScreen(spot)));
  }

  async click(spot: Spot, holding?: string): Promise<void> {
    if (holding) await this.page.keyboard.down(holding);
    await this.page.mouse.click(...(await this.onScreen(spot)));
    if (holding) await this.page.keyboard.up(holding);
  }

  async doubleClick(spot: Spot): Promise<void> {
    await this.page.mouse.dblclick(...(await this.onScreen(spot)));
  }

  async drag(from: Spot, to: Spot, holding?: string): Promise<void> {
    if (holding) await this.page.keyboard.down(holding);
    await this.grab(from, to);
    await this.page.mouse.up();
    if (holding) await this.page.keyboard.up(holding);
  }

  /** Drags through these spots, and keeps the button down. */
  async grab(from: Spot, ...through: Spot[]): Promise<void> {
    await this.hover(from);
    await this.page.mouse.down();
    for (const spot of through) await this.page.mouse.move(...(await this.onScreen(spot)), { steps: 3 });
  }

  /** Chooses from the context menu of a spot or an element. */
  async choose(on: Spot | Locator, item: string): Promise<void> {
    if ("click" in on) await on.click({ button: "right" });
    else await this.page.mouse.click(...(await this.onScreen(on)), { button: "right" });
    await this.#pick(item);
  }

  /** Takes a tool from one of the toolbar's menus. */
  async take(group: string, tool: string): Promise<void> {
    await this.page.getByRole("toolbar", { name: "Tools" }).getByRole("button", { name: group }).click();
    await this.#pick(tool);
  }

  /** Does the action, and checks that one undo takes all of it back and one redo brings it again. */
  async undoable(action: () => Promise<unknown>): Promise<void> {
    const before = await this.objects();
    await action();
    await expect.poll(() => this.objects()).not.toEqual(before);
    const after = await this.objects();
    await this.press("Mod+z");
    expect(await this.objects()).toEqual(before);
    await this.press("Mod+Shift+z");
    expect(await this.objects()).toEqual(after);
  }

  /** Takes the tool with this shortcut and drags. */
  async draw(tool: string, from: Spot, to: Spot): Promise<void> {
    await this.press(tool);
    await this.drag(from, to);
  }

  async fill(label: string, value: string): Promise<void> {
    await this.field(label).fill(value);
    await this.press("Enter");
  }

  async #pick(item: string): Promise<void> {
    await this.page.getByRole("menuitem", { name: item }).first().click();
    await this.page.getByRole("menu").waitFor({ state: "detached" });
  }

  async #painted(): Promise<void> {
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    await this.page.waitForFunction(() => !document.querySelector('.canvas canvas[data-painted="false"]'));
  }
}
