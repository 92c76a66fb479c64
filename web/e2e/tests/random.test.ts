import { expect, test } from "vitest";
import type { Tab } from "../harness/tab";
import { type Person, useWorld } from "../harness/world";

const world = useWorld();
const SEED = Number(process.env.ARTEL_EDITOR_SEED ?? 1);
const STEPS = Number(process.env.ARTEL_EDITOR_STEPS ?? 120);

/** The editor shows an edit that threw as a notice, so only these are in order. */
const EXPECTED_NOTICES = /^A change of yours was not applied|component|^Detach the instance/;
const KEYS = [
  ["Mod+g", "Mod+Alt+g", "Mod+Shift+g", "Mod+d", "Mod+Alt+k", "Mod+Alt+b", "Delete"],
  ["]", "[", "Mod+]", "Shift+ArrowDown", "ArrowLeft", "Shift+h", "Alt+a", "Alt+Shift+v", "5"],
  ["Mod+Shift+h", "Mod+Shift+l", "Mod+Alt+m", "Mod+c", "Mod+x", "Mod+v", "Mod+v", "Shift+Enter", "Mod+a"],
].flat();

/** Does one thing after another at random. The seed fixes the actions, but not how two people's interleave. */
class Monkey {
  readonly done: string[] = [];
  readonly #tab: Tab;
  readonly #person: Person;
  #state: number;

  constructor([tab, person]: [Tab, Person], seed: number) {
    this.#tab = tab;
    this.#person = person;
    this.#state = seed;
  }

  async run(): Promise<void> {
    const actions = Object.entries(this.#actions()).flatMap(([name, [weight, run]]) =>
      Array.from({ length: weight }, () => ({ name, run })),
    );
    for (let step = 0; step < STEPS; step++) {
      const { name, run } = this.#pick(actions);
      this.done.push(name);
      await run();
    }
    this.#person.link.heal();
    await this.#tab.press("Escape", "Escape");
  }

  /** With their weights. None waits for anything, since the other person may have just deleted it. */
  #actions(): Record<string, [number, () => unknown]> {
    const tab = this.#tab;
    const { mouse, keyboard } = tab.page;
    const holding = async (keys: string[], action: () => Promise<void>): Promise<void> => {
      const key = this.#pick([...keys, undefined, undefined]);
      if (key) await keyboard.down(key);
      await action();
      if (key) await keyboard.up(key);
    };
    const drag = async (from: [number, number] = this.#spot()): Promise<void> => {
      await mouse.move(...from);
      await mouse.down();
      await mouse.move(...this.#spot(), { steps: 2 });
      await mouse.up();
    };
    const inTurn =
      (...steps: (() => Promise<unknown>)[]) =>
      async (): Promise<void> => {
        for (const step of steps) await step();
      };
    const click = (): Promise<void> => mouse.click(...this.#spot());
    const type = (): Promise<void> => keyboard.type(`${10 + this.#below(90)}`);
    const press =
      (...keys: string[]) =>
      (): Promise<void> =>
        tab.press(this.#pick(keys));
    const focus = (): Promise<void> =>
      tab.page.evaluate(
        (label) => document.querySelector<HTMLElement>(`input[aria-label="${label}"]`)?.focus(),
        this.#pick(["Width", "Height", "Rotation", "Corner radius"]),
      );
    return {
      draw: [6, inTurn(press("r", "r", "o", "f", "f", "l", "Shift+l", "Shift+p"), drag, press("v"))],
      pen: [1, inTurn(press("p"), click, drag, click, press("Enter"), press("v"))],
      write: [2, inTurn(press("t"), click, type, press("Escape"))],
      click: [4, () => holding(["Shift", "Control"], click)],
      enter: [2, inTurn(() => mouse.dblclick(...this.#spot()), drag, type, press("Escape"))],
      drag: [5, () => holding(["Alt", "Shift"], drag)],
      handle: [3, async () => drag(await this.#middleOf("[data-handle]"))],
      row: [2, async () => mouse.click(...(await this.#middleOf(".layer-row")))],
      key: [12, press(...KEYS)],
      field: [2, inTurn(focus, type, press("Enter"), press("Escape"))],
      undo: [5, press("Mod+z")],
      redo: [2, press("Mod+Shift+z")],
      drop: [2, () => this.#person.link.cut()],
      heal: [5, () => this.#person.link.heal()],
    };
  }

  /** Of one of these elements, where it can be reached. */
  async #middleOf(selector: string): Promise<[number, number]> {
    const [share, fallback] = [this.#below(1000) / 1000, this.#spot()];
    const middles = await this.#tab.page.locator(selector).evaluateAll((elements) =>
      elements
        .map((element) => element.getBoundingClientRect())
        .map(({ x, y, width, height }): [number, number] => [x + width / 2, y + height / 2])
        .filter(([x, y]) => document.elementFromPoint(x, y)?.closest(".canvas, .layer-row")),
    );
    return middles[Math.floor(share * middles.length)] ?? fallback;
  }

  /** In the window, and near enough to each other that layers overlap. */
  #spot(): [number, number] {
    return [400 + this.#below(400), 200 + this.#below(350)];
  }

  #pick<T>(choices: readonly T[]): T {
    return choices[this.#below(choices.length)] as T;
  }

  #below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }
}

test(`two people's random actions, undos and dropped connections converge (seed ${SEED})`, async () => {
  const file = await world.server.createFile();
  const people = [await world.join(file, "Ada"), await world.join(file, "Ben")];
  const tabs = people.map(([tab]) => tab);
  const notices = new Set<string>();
  for (const { page } of tabs) {
    await page.exposeFunction("noticed", (text: string) => notices.add(text));
    await page.getByRole("log", { name: "Notices" }).evaluate((log) => {
      const { noticed } = window as unknown as { noticed(text: string | null): void };
      const report = (): void => {
        for (const notice of log.children) noticed(notice.textContent);
      };
      new MutationObserver(report).observe(log, { childList: true });
    });
  }

  const monkeys = people.map((person, at) => new Monkey(person, SEED * 2 + at));
  await Promise.all(monkeys.map((monkey) => monkey.run()));

  await world.converged(file, ...tabs);
  expect([...notices].filter((notice) => !EXPECTED_NOTICES.test(notice))).toEqual([]);
  for (const { done } of monkeys) expect(done).toEqual(expect.arrayContaining(["drop", "undo", "draw"]));
  expect(await tabs[0]?.page.evaluate(() => window.artel.file.seq)).toBeGreaterThan(10);
});
