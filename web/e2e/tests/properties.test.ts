import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { expectColor, pick, press, seed, select, solid } from "../harness/panel";
import { REPOSITORY } from "../harness/paths";
import { button, dialog } from "../harness/screens";
import type { Tab } from "../harness/tab";
import { type Person, useWorld } from "../harness/world";

const WOFF2 = join(
  REPOSITORY,
  "web/node_modules/@fontsource-variable/inter/files/inter-latin-wght-italic.woff2",
);
const BOX = { type: "rectangle", name: "Box", x: 100, y: 100, width: 200, height: 100, ...solid("#ff0000") };
const TEXT = {
  type: "text",
  name: "Words",
  text: "Hello",
  x: 100,
  y: 300,
  width: 60,
  height: 24,
  fontSize: 20,
  autoWidth: true,
  ...solid("#000000"),
};

const world = useWorld();
let file: string;
let ada: Tab;
let person: Person;

beforeEach(async () => {
  file = await world.server.createFile();
  [ada, person] = await world.join(file, "Ada");
  await seed(ada, BOX);
  await ada.click([200, 150]);
});

afterEach(() => world.converged(file, ada));

async function channels(x: number, y: number): Promise<number[]> {
  return ((await ada.colorAt([x, y])).match(/\w\w/g) ?? []).map((digits) => Number.parseInt(digits, 16));
}

async function upload(action: string, name: string, mimeType: string, buffer: Buffer): Promise<void> {
  const [chooser] = await Promise.all([ada.page.waitForEvent("filechooser"), press(ada, action)]);
  await chooser.setFiles({ name, mimeType, buffer });
}

test("sets geometry by sums and by dragging a label, and corners, blending and masks", async () => {
  await ada.fill("Width", "(500 - 20) / 2");
  await ada.fill("Height", "1 / 0");
  expect(await ada.props("Box")).toMatchObject({ width: 240, height: 100 });
  await ada.undoable(async () => {
    const { x = 0, y = 0 } = (await ada.field("X").boundingBox()) ?? {};
    await ada.page.mouse.move(x - 12, y + 8);
    await ada.page.mouse.down();
    await ada.page.mouse.move(x + 28, y + 8, { steps: 4 });
    await ada.page.mouse.up();
  });
  expect(await ada.props("Box")).toMatchObject({ x: 120 });

  await press(ada, "Separate corners");
  await ada.fill("Bottom left radius", "50");
  expect(await ada.props("Box")).toMatchObject({ cornerRadius: [0, 0, 0, 50] });
  expect(await ada.field("Corner radius").getAttribute("placeholder")).toBe("Mixed");
  await expectColor(ada, [123, 197], "none");

  await seed(ada, { ...BOX, name: "Cover", x: 250, ...solid("#00ffff") });
  await ada.row("Cover").click();
  await pick(ada, "Blend mode", "Multiply");
  await expectColor(ada, [300, 150], "#000000");
  await pick(ada, "Blend mode", "Normal");
  await ada.row("Box").click();
  await ada.page.getByLabel("Use as mask").check();
  await expectColor(ada, [400, 150], "none");
  await expectColor(ada, [300, 150], "#00ffff");
  await pick(ada, "Mask type", "Outline");
  expect(await ada.props("Box")).toMatchObject({ mask: true, maskType: "outline" });

  await ada.take("Shapes", "Polygon");
  await ada.drag([500, 300], [600, 400]);
  await ada.fill("Points", "6");
  await press(ada, "Flip vertically");
  expect(await ada.props("Polygon 1")).toMatchObject({ points: 6, mirrored: true });
});

test("turns a fill into a gradient, an image and a video", async () => {
  await press(ada, "Pick fill colour");
  await press(ada, "Gradient");
  await ada.fill("Gradient angle", "0");
  await press(ada, "Stop 2");
  await ada.fill("Picked colour", "0000ffff");
  await expect.poll(async () => (await channels(297, 150))[2]).toBeGreaterThan(240);
  expect((await channels(103, 150))[0]).toBeGreaterThan(240);

  // A stop that is dragged past another stays in hand.
  await press(ada, "Add stop");
  await ada.fill("Picked colour", "0f0");
  const { x = 0, y = 0, width = 0 } = (await ada.page.locator(".gradient-bar").boundingBox()) ?? {};
  await button(ada.page, "Stop 1").hover();
  await ada.page.mouse.down();
  await ada.page.mouse.move(x + width * 0.75, y, { steps: 6 });
  await ada.page.mouse.up();
  const stops = [
    { offset: 0.5, color: "#00ff00" },
    { offset: 0.75, color: "#ff0000" },
    { offset: 1, color: "#0000ff" },
  ];
  expect((await ada.props("Box"))?.fills).toMatchObject([
    { type: "linear", from: [0, 0.5], to: [1, 0.5], stops },
  ]);
  expect(await ada.field("Picked colour").inputValue()).toBe("FF0000");

  const [png = [], webm = []] = await ada.page.evaluate(async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
    const context = canvas.getContext("2d");
    if (context) context.fillStyle = "#ffff00";
    const paint = (): void => context?.fillRect(0, 0, 64, 64);
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
    const parts: Blob[] = [];
    recorder.ondataavailable = ({ data }) => parts.push(data);
    recorder.start(50);
    while (parts.filter(({ size }) => size > 0).length < 4) {
      paint();
      await new Promise(requestAnimationFrame);
    }
    recorder.stop();
    await new Promise((stopped) => recorder.addEventListener("stop", stopped));
    const still = await new Promise<Blob | null>((made) => canvas.toBlob(made));
    return Promise.all(
      [still, new Blob(parts)].map(async (blob) => [
        ...new Uint8Array(await new Response(blob).arrayBuffer()),
      ]),
    );
  });
  await press(ada, "Image");
  await upload("Choose image…", "broken.png", "image/png", Buffer.from("no picture"));
  await ada.page.getByText("This image cannot be read.").waitFor();
  await upload("Choose image…", "yellow.png", "image/png", Buffer.from(png));
  await expectColor(ada, [110, 150], "#ffff00");
  await pick(ada, "Fit", "Fit");
  await expectColor(ada, [110, 150], "none");
  await press(ada, "Video");
  await upload("Choose video…", "yellow.webm", "video/webm", Buffer.from(webm));
  await expect
    .poll(async () => (await ada.props("Box"))?.fills)
    .toMatchObject([{ type: "video", fit: "fit" }]);
  await press(ada, "Solid");
  expect((await ada.props("Box"))?.fills).toEqual([{ type: "solid", color: expect.any(String) }]);
});

test("draws dashed strokes, shadows and blur, and orders fills", async () => {
  await press(ada, "Add stroke");
  await ada.fill("Stroke width", "10");
  await pick(ada, "Stroke position", "Outside");
  await expectColor(ada, [93, 150], "#000000");
  await press(ada, "Stroke settings");
  await ada.fill("Dash", "8");
  await ada.fill("Gap", "4");
  await pick(ada, "Joins", "Round");
  await ada.press("Escape");
  expect(await ada.props("Box")).toMatchObject({ strokeDash: [8, 4], strokeJoin: "round" });
  await press(ada, "Hide stroke");

  await press(ada, "Add effect");
  await press(ada, "Effect settings");
  await ada.fill("Shadow Y", "40");
  await ada.fill("Shadow colour", "00ff00");
  await ada.fill("Shadow opacity", "100");
  // The field has the key, and the layer behind the flyout stays.
  await ada.press("Delete", "Escape");
  await expectColor(ada, [200, 220], "#00ff00");
  await pick(ada, "Effect type", "Layer blur");
  expect((await ada.props("Box"))?.effects).toEqual([{ type: "blur", blur: 4 }]);
  await ada.undoable(() => press(ada, "Remove effect"));

  await press(ada, "Add fill");
  await expectColor(ada, [200, 150], "#cc0000");
  await press(ada, "Bring fill forward");
  await expectColor(ada, [200, 150], "#ff0000");
});

test("shows where several layers differ, and writes to them all", async () => {
  await seed(ada, { ...BOX, name: "Other", x: 400, blendMode: "screen", ...solid("#0000ff") });
  await seed(ada, {
    ...BOX,
    name: "Odd",
    y: 400,
    fills: [7, { type: "linear", stops: "none" }],
    effects: [null],
  });
  await ada.click([500, 150], "Shift");
  expect(await ada.field("X").getAttribute("placeholder")).toBe("Mixed");
  expect(await ada.field("Y").inputValue()).toBe("100");
  expect(await select(ada, "Blend mode").inputValue()).toBe("");
  await ada.page.getByText("Mixed. Click + to replace them all.").waitFor();
  await press(ada, "Add fill");
  await ada.undoable(() => ada.fill("Fill colour", "0f0"));
  for (const x of [200, 500]) await expectColor(ada, [x, 150], "#00ff00");

  await ada.row("Odd").click();
  await button(ada.page, "Pick fill colour").first().click();
  await press(ada, "Solid");
  await expectColor(ada, [200, 450], "#d9d9d9");
});

test("a field keeps its focus, text and caret while a colleague changes the same layer", async () => {
  const [ben] = await world.join(file, "Ben");
  await ben.row("Box").click();
  await press(ada, "Add effect");
  await press(ada, "Effect settings");
  await ada.field("Blur").fill("13");
  await ada.press("ArrowLeft");
  await press(ben, "Effect settings");
  await ben.fill("Blur", "50");
  await ben.fill("Spread", "9");
  await ben.press("Escape");
  await press(ben, "Add effect");
  await ben.fill("Fill colour", "00f");
  await expect.poll(() => ada.field("Fill colour").inputValue()).toBe("0000FF");
  await ada.press("2", "Enter");
  expect((await ada.props("Box"))?.effects).toMatchObject([{ blur: 123, spread: 9 }, { blur: 4 }]);
  await world.converged(file, ada, ben);
});

test("sets type, and replaces a missing font with one uploaded to the team", async () => {
  const api = world.server.api.bind(world.server);
  const team = await api<{ id: string }>("POST", "/teams", { name: "Studio" });
  await api("PUT", `/teams/${team.id}/members/${person.id}`, { role: "edit" });
  const project = await api<{ id: string }>("POST", `/teams/${team.id}/projects`, { name: "Site" });
  file = (await api<{ id: string }>("POST", "/files", { name: "Type", project: project.id })).id;
  ada = await person.open(file);
  const [ben] = await world.join(file, "Ben");
  await seed(ada, { ...TEXT, fontFamily: "Lost Grotesk" });
  await button(ben.page, "Replace Lost Grotesk").waitFor();

  await ada.row("Words").click();
  await pick(ada, "Font weight", "Bold");
  await press(ada, "Italic");
  await press(ada, "Underline");
  await ada.fill("Line height", "150%");
  await ada.fill("Letter spacing", "2");
  await pick(ada, "Case", "Upper case");
  expect(await ada.props("Words")).toMatchObject({
    fontWeight: 700,
    fontStyle: "Bold Italic",
    textDecoration: "underline",
    textCase: "upper",
    lineHeight: { value: 1.5, unit: "em" },
    letterSpacing: { value: 2, unit: "px" },
    height: 30,
  });

  await press(ada, "Replace Lost Grotesk");
  await upload("Upload to the team…", "notes.ttf", "font/ttf", Buffer.from("no font"));
  await dialog(ada.page, "Fonts").getByRole("alert").getByText("notes.ttf").waitFor();
  await upload("Upload to the team…", "HouseSans-Bold.woff2", "font/woff2", await readFile(WOFF2));
  await press(ada, "House Sans");
  await button(ada.page, "Font: House Sans").waitFor();
  for (const { page } of [ada, ben]) {
    await page.waitForFunction(() =>
      [...document.fonts].some((face) => face.family.includes("House Sans") && face.weight === "700"),
    );
    await page.getByText("Missing font").waitFor({ state: "detached" });
  }

  await seed(ben, { ...TEXT, name: "More", fontFamily: "Lost Serif" });
  await press(ben, "Replace Lost Serif");
  await press(ben, "Inter");
  await expect.poll(() => ada.props("More")).toMatchObject({ fontFamily: "Inter" });
});
