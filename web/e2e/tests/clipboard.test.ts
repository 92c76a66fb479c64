import { expect, test } from "vitest";
import { Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();

function paste(tab: Tab, type: string, data: string): Promise<void> {
  return tab.page.evaluate(
    (item) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData(item.type, item.data);
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    },
    { type, data },
  );
}

test("copies and cuts into frames, to a spot and to another page", async () => {
  const file = await world.server.createFile();
  const [tab] = await world.join(file, "Ada");
  await tab.draw("f", [50, 50], [250, 250]);
  await tab.press("Mod+d");
  await tab.draw("r", [70, 80], [120, 120]);
  await tab.press("Mod+c");
  await tab.click([400, 200]);
  await tab.undoable(() => tab.press("Mod+v"));
  expect(await tab.tree()).toBe("Frame 1(Rectangle 1), Frame 1(Rectangle 1)");
  expect((await tab.objects()).at(-1)?.props).toMatchObject({ x: 20, y: 30 });
  await tab.choose([500, 400], "Paste here");
  await expect.poll(() => tab.colorAt([520, 420])).toBe("#d9d9d9");

  await tab.choose([520, 420], "Cut");
  expect(await tab.colorAt([520, 420])).toBe("none");
  await tab.page.getByRole("button", { name: "Add page" }).click();
  await tab.press("Enter");
  await tab.ready();
  await tab.press("Mod+v");
  await expect.poll(() => tab.colorAt([520, 420])).toBe("#d9d9d9");
  await world.converged(file, tab);
});

test("pasting in another file brings an instance's component once, and its image", async () => {
  const [source, target] = [await world.server.createFile(), await world.server.createFile()];
  const [from, person] = await world.join(source, "Ada");
  const png = await from.page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 100, height: 100 });
    const context = canvas.getContext("2d");
    for (const [x, fillStyle] of ["#ff0000", "#0000ff"].entries())
      if (context) Object.assign(context, { fillStyle }).fillRect(x * 50, 0, 50, 100);
    return canvas.toDataURL().split(",")[1] ?? "";
  });
  const chooser = from.page.waitForEvent("filechooser");
  await from.take("Shapes", "Image or video");
  await (await chooser).setFiles({
    name: "Flag.png",
    mimeType: "image/png",
    buffer: Buffer.from(png, "base64"),
  });
  await from.row("Flag").waitFor();
  await from.press("Mod+Alt+k", "Mod+d", "Mod+c");
  await from.saved();

  await world.share(target, person);
  const to = await person.open(target);
  await to.press("Mod+v");
  await to.row("Flag").waitFor();
  const { x, y } = (await to.props("Flag")) ?? {};
  await expect.poll(() => to.colorAt([Number(x) + 20, Number(y) + 50])).toBe("#ff0000");
  await to.press("Escape", "Mod+v");
  await expect.poll(() => to.tree()).toBe("Flag, Flag");
  await world.converged(target, to);
  expect((await to.objects()).filter(({ props }) => props.type === "component")).toHaveLength(1);
});

test("a component that is cut and pasted keeps its instances", async () => {
  const file = await world.server.createFile();
  const [tab] = await world.join(file, "Ada");
  await tab.draw("f", [100, 100], [200, 200]);
  await tab.press("Mod+Alt+k", "Mod+d");
  await tab.click([150, 150]);
  await tab.press("Mod+x");
  await tab.choose([100, 400], "Paste here");
  await expect.poll(() => tab.colorAt([150, 450])).toBe("#ffffff");
  await tab.fill("Fill colour", "0f0");
  expect(await tab.colorAt([290, 150])).toBe("#00ff00");
  await world.converged(file, tab);
});

test("a dropped image lands in the frame under the pointer, and another kind of file is turned down", async () => {
  const [tab] = await world.join(await world.server.createFile(), "Ada");
  await tab.draw("f", [100, 100], [400, 400]);
  const dataTransfer = await tab.page.evaluateHandle(async () => {
    const canvas = new OffscreenCanvas(40, 20);
    canvas.getContext("2d")?.fillRect(0, 0, 40, 20);
    const transfer = new DataTransfer();
    transfer.items.add(new File([await canvas.convertToBlob()], "Night.png", { type: "image/png" }));
    transfer.items.add(new File(["Hello"], "notes.txt", { type: "text/plain" }));
    return transfer;
  });
  const [clientX, clientY] = await tab.onScreen([200, 200]);
  await tab.page.dispatchEvent(".canvas", "drop", { dataTransfer, clientX, clientY });
  await tab.page.getByText("Only PNG, JPEG").waitFor();
  await expect.poll(() => tab.tree()).toBe("Frame 1(Night)");
  expect(await tab.props("Night")).toMatchObject({ x: 80, y: 90, width: 40, height: 20 });
});

test("pasted text becomes a layer, and damaged layers are turned down", async () => {
  const [tab] = await world.join(await world.server.createFile(), "Ada");
  await paste(tab, "text/html", '<span data-artel-layers="{%22layers%22:[7]}"></span>');
  await tab.page.getByText("The layers on the clipboard are damaged").waitFor();
  await paste(tab, "text/plain", "<b>Hello</b>");
  expect(await tab.tree()).toBe("<b>Hello</b>");
});

test("a copied link opens its page, with its layer selected", async () => {
  const [tab, person] = await world.join(await world.server.createFile(), "Ada");
  await tab.page.getByRole("button", { name: "Add page" }).click();
  await tab.press("Enter");
  await tab.ready();
  await tab.draw("r", [100, 100], [200, 200]);
  await tab.draw("o", [300, 100], [400, 200]);
  await tab.choose([150, 150], "Copy link");
  await tab.saved();
  await person.context.grantPermissions(["clipboard-read"]);
  const { pathname, search } = new URL(await tab.page.evaluate(() => navigator.clipboard.readText()));
  const linked = new Tab(await person.visit(pathname + search));
  await expect.poll(() => linked.selection()).toEqual(["Rectangle 1"]);
});
