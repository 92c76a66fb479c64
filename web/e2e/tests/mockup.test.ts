import { expect, test } from "vitest";
import type { Spot, Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();
const WINDOW = { width: 1600, height: 1000 };
const [WIDTH, HEIGHT, TOP] = [320, 690, 160];
const [WELCOME, EXPLORE, TRAIL] = [40, 400, 760];
const [PINE, MOSS, SAGE, MIST] = ["12372a", "2f6b4f", "7fae8e", "dcebd9"];
const [CREAM, DAWN, SUN, EMBER, STONE, WHITE] = ["fbf8f1", "fde6c4", "f9b24e", "e2552d", "6f7a72", "ffffff"];

/** Draws on one screen, in that screen's coordinates, with nothing but the mouse and the keyboard. */
class Designer {
  readonly tab: Tab;
  readonly #left: number;

  constructor(tab: Tab, left: number) {
    this.tab = tab;
    this.#left = left;
  }

  at(x: number, y: number): Spot {
    return [this.#left + x, TOP + y];
  }

  /** `tool` is its key, or its name in the menu of shapes. Snapping is off, so the numbers hold. */
  async shape(
    tool: string,
    [x, y, width, height]: [number, number, number, number],
    color: string,
    radius?: number,
  ): Promise<void> {
    await (tool.length > 1 ? this.tab.take("Shapes", tool) : this.tab.press(tool));
    await this.tab.drag(this.at(x, y), this.at(x + width, y + height), "ControlOrMeta");
    await this.tab.fill("Fill colour", color);
    if (radius) await this.tab.fill("Corner radius", `${radius}`);
  }

  async text(x: number, y: number, text: string, size: number, weight: string, color: string): Promise<void> {
    await this.tab.press("t");
    await this.tab.click(this.at(x, y));
    await this.#type(text);
    await this.tab.fill("Font size", `${size}`);
    await this.tab.page.getByLabel("Font weight").press(weight.charAt(0));
    await this.tab.fill("Fill colour", color);
  }

  async retype(x: number, y: number, text: string): Promise<void> {
    await this.tab.click(this.at(x, y), "ControlOrMeta");
    await this.tab.press("Enter");
    await this.#type(text);
  }

  /** Each point is `x y`, or `x y dx dy` for a smooth one. */
  async pen(points: string): Promise<void> {
    await this.tab.press("p");
    for (const point of points.split(", ")) {
      const [x = 0, y = 0, dx = 0, dy = 0] = point.split(" ").map(Number);
      await (dx || dy
        ? this.tab.drag(this.at(x, y), this.at(x + dx, y + dy))
        : this.tab.click(this.at(x, y)));
    }
    await this.tab.press("Enter");
  }

  async area(name: string, points: string, color: string): Promise<void> {
    await this.pen(`${points}, ${points.split(", ")[0]}`);
    await this.button("Remove stroke");
    await this.button("Add fill");
    await this.tab.fill("Fill colour", color);
    await this.name(name);
  }

  async line(name: string, points: string, color: string, width: number): Promise<void> {
    await this.pen(points);
    await this.tab.fill("Stroke colour", color);
    await this.tab.fill("Stroke width", `${width}`);
    await this.name(name);
  }

  async name(name: string): Promise<void> {
    await this.tab.press("Mod+r");
    await this.tab.fill("Name", name);
  }

  async button(name: string): Promise<void> {
    await this.tab.page.getByRole("button", { name, exact: true }).click();
  }

  async placeButton(label: string): Promise<void> {
    const { page } = this.tab;
    const [x, y] = this.at(WIDTH / 2, 636);
    await page.getByRole("tab", { name: "Assets" }).click();
    const asset = page.getByRole("region", { name: "Assets" }).getByRole("button", { name: "Button" });
    await asset.dragTo(page.getByRole("application", { name: "Canvas" }), { targetPosition: { x, y } });
    await page.getByRole("tab", { name: "File" }).click();
    await this.retype(WIDTH / 2, 636, label);
  }

  async #type(text: string): Promise<void> {
    await this.tab.field("Text").waitFor();
    await this.tab.page.keyboard.insertText(text);
    await this.tab.press("Escape");
  }
}

async function screensAndButton(ada: Designer): Promise<void> {
  await ada.tab.fill("Background colour", "e4e7e3");
  await ada.shape("f", [0, 0, WIDTH, HEIGHT], CREAM, 32);
  await ada.name("Welcome");
  for (const name of ["Explore", "Trail"]) {
    await ada.tab.press("Mod+d");
    await ada.name(name);
  }
  await ada.shape("f", [0, -104, 272, 52], MOSS, 26);
  await ada.name("Button");
  await ada.text(90, -90, "Continue", 16, "Semi Bold", WHITE);
  await ada.button("Centre text");
  await ada.tab.press("Alt+h", "Alt+v", "Shift+Enter", "Mod+Alt+k");
}

async function welcome(ada: Designer): Promise<void> {
  await ada.tab.row("Welcome").click();
  await ada.tab.fill("Fill colour", DAWN);
  await ada.shape("o", [168, 112, 104, 104], SUN);
  await ada.name("Sun");
  await ada.area("Far ridge", "160 440, -10 440, -10 268, 96 150, 168 240, 214 196, 330 300, 330 440", SAGE);
  await ada.area("Snow", "96 150, 128 190, 108 184, 94 202, 80 184, 60 190", WHITE);
  await ada.area("Near ridge", "160 460, -10 460, -10 340, 52 290, 132 350, 236 262, 330 336, 330 460", MOSS);
  await ada.area("Valley", "2 394, 90 384 50 0, 240 416 50 0, 330 398, 330 720, -20 720, -20 398", PINE);
  await ada.text(24, 44, "ridgeline", 20, "Extra Bold", PINE);
  await ada.text(24, 452, "Find your\nnext trail", 36, "Bold", WHITE);
  await ada.text(
    24,
    550,
    "Routes from people who walk them,\nwith maps that work offline.",
    14,
    "Regular",
    "b5cfbd",
  );
  await ada.placeButton("Get started");
}

async function explore(ben: Designer): Promise<void> {
  const { tab } = ben;
  await ben.text(24, 44, "Saturday, 18° and clear", 13, "Medium", STONE);
  await ben.text(24, 64, "Trails near you", 26, "Bold", PINE);
  await ben.shape("r", [24, 112, 272, 44], "efeadd", 22);
  await ben.name("Search");
  await ben.text(44, 126, "Search peaks, lakes and towns", 13, "Regular", STONE);

  await ben.shape("f", [24, 176, 272, 92], WHITE, 18);
  await ben.name("Card");
  await ben.shape("f", [34, 186, 72, 72], DAWN, 12);
  await ben.name("Picture");
  await ben.shape("o", [78, 196, 18, 18], SUN);
  await ben.area("Peaks", "58 208, 28 248, 28 274, 110 274, 110 244, 88 224, 77 236", MOSS);
  await ben.text(120, 191, "Eagle Peak loop", 15, "Semi Bold", PINE);
  await ben.text(120, 213, "11.4 km · 4 h 10 min", 12, "Regular", STONE);
  await ben.shape("Star", [119, 237, 15, 15], SUN);
  await ben.text(138, 237, "4.9", 12, "Semi Bold", PINE);
  await tab.press("Shift+Enter");
  await tab.drag(ben.at(260, 245), ben.at(260, 349), "Alt");
  await tab.press("Mod+d", "Mod+d");
  const others = [
    ["Mirror Lake", "6.2 km · 1 h 50 min", "4.7", "cfe6f2"],
    ["Larch Valley", "8.7 km · 2 h 45 min", "4.8", "fbd5c8"],
    ["Old Mill ridge", "14 km · 5 h 20 min", "4.5", "e2dcf3"],
  ] as const;
  for (const [at, [name, facts, rating, sky]] of others.entries()) {
    const down = (at + 1) * 104;
    await ben.retype(140, 200 + down, name);
    await ben.retype(140, 220 + down, facts);
    await ben.retype(148, 244 + down, rating);
    await tab.click(ben.at(46, 198 + down), "ControlOrMeta");
    await tab.fill("Fill colour", sky);
  }
  await ben.placeButton("Show on the map");
}

async function trail(designer: Designer): Promise<void> {
  const { tab } = designer;
  await designer.shape("f", [0, 0, WIDTH, 340], MIST);
  await designer.name("Map");
  await designer.shape("o", [150, 10, 200, 170], "c6dfc6");
  await designer.shape("o", [196, 46, 116, 98], "b0d2b4");
  await designer.area("Lake", "120 170 30 -8, 176 204 0 20, 118 232 -26 -4, 88 198 0 -14", "9fd0e6");
  await designer.line(
    "Route",
    "56 280 -14 -50, 72 140 24 -36, 160 116 30 -4, 256 90 30 14, 236 200 -4 40, 170 282 -50 14, 66 284",
    EMBER,
    4,
  );
  await designer.shape("o", [48, 272, 20, 20], PINE);
  await designer.name("Start");
  await designer.shape("Polygon", [242, 58, 28, 28], PINE);
  await designer.name("Summit");

  await designer.text(24, 362, "Eagle Peak loop", 24, "Bold", PINE);
  await designer.text(24, 412, "11.4 km", 18, "Bold", PINE);
  await designer.text(24, 436, "Distance", 12, "Regular", STONE);
  await tab.click(designer.at(40, 420), "Shift");
  await tab.drag(designer.at(40, 420), designer.at(140, 420), "Alt");
  await tab.press("Mod+d");
  for (const [x, figure, label] of [
    [140, "820 m", "Climb"],
    [240, "4 h 10", "Time"],
  ] as const) {
    await designer.retype(x, 422, figure);
    await designer.retype(x, 444, label);
  }
  await designer.shape("f", [24, 474, 272, 112], WHITE, 18);
  await designer.name("Elevation");
  await designer.area(
    "Profile",
    "176 506, 244 550 24 10, 304 560, 304 600, 16 600, 16 568, 70 548 16 -4, 112 546 20 -6",
    SAGE,
  );
  await designer.text(40, 488, "Elevation", 12, "Semi Bold", STONE);
  await designer.placeButton("Start the hike");
}

test("two people make a mock-up of three screens that share a button", { timeout: 300_000 }, async () => {
  const file = await world.server.createFile("Ridgeline app");
  const join = async (name: string): Promise<Tab> => {
    const person = await world.person(name, await world.browser.newContext({ viewport: WINDOW }));
    await world.share(file, person);
    return person.open(file);
  };
  const [ada, ben] = [await join("Ada"), await join("Ben")];

  await screensAndButton(new Designer(ada, WELCOME));
  await world.converged(file, ada, ben);
  await Promise.all([
    welcome(new Designer(ada, WELCOME)).then(() => trail(new Designer(ada, TRAIL))),
    explore(new Designer(ben, EXPLORE)),
  ]);

  // One change to the component reaches all three screens, and keeps their labels.
  await ben.click([WELCOME + 30, TOP - 78]);
  await ben.fill("Fill colour", EMBER);
  await world.converged(file, ben, ada);
  for (const left of [WELCOME, EXPLORE, TRAIL])
    for (const tab of [ada, ben]) expect(await tab.colorAt([left + 50, TOP + 636])).toBe(`#${EMBER}`);
  const objects = await ada.objects();
  const buttons = objects
    .filter(({ props }) => props.type === "instance")
    .map(({ parent, props }) => [
      objects.find(({ id }) => id === parent)?.props.name,
      props.x,
      Object.entries(props).find(([key]) => key.endsWith("/text"))?.[1],
    ]);
  expect(buttons).toEqual([
    ["Welcome", 24, "Get started"],
    ["Explore", 24, "Show on the map"],
    ["Trail", 24, "Start the hike"],
  ]);
  expect(objects.filter(({ props }) => props.name === "Card")).toHaveLength(4);
  expect(objects.find(({ props }) => props.text === "ridgeline")?.props).toMatchObject({ fontWeight: 800 });

  await ben.click([EXPLORE + 270, TOP + 350]);
  await ada.press("Escape");
  await ada.click([TRAIL + 50, TOP + 636]);
  await ada.page.locator(".cursor", { hasText: "Ben" }).waitFor();
  await ada.page.screenshot({ path: process.env.ARTEL_SCREENSHOT });
});
