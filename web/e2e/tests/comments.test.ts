import { expect, test } from "vitest";
import { answer, button, choose, comment, dialog, editorIn, link, rows } from "../harness/screens";
import type { Spot, Tab } from "../harness/tab";
import { useWorld } from "../harness/world";

const world = useWorld();

async function expectPin(tab: Tab, spot: Spot): Promise<void> {
  const miss = async (): Promise<number> => {
    const [box, [x, y]] = [await tab.page.locator(".pin").boundingBox(), await tab.onScreen(spot)];
    return box ? Math.hypot(box.x - x, box.y + box.height - y) : Infinity;
  };
  await expect.poll(miss).toBeLessThan(1.5);
}

test("a pin follows its frame through a drag and a turn, falls back to its point, and attaches again", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  const [ben] = await world.join(file, "Ben", "comment");
  const expectBoth = async (spot: Spot): Promise<void> => {
    for (const tab of [ada, ben]) await expectPin(tab, spot);
  };
  await ada.draw("f", [100, 100], [300, 300]);
  await world.converged(file, ada, ben);
  await comment(ben, [140, 160], "Here");
  await expectBoth([140, 160]);

  await ada.drag([250, 250], [450, 350]);
  await expectBoth([340, 260]);
  await ada.page.evaluate(() => {
    const { file } = window.artel;
    const [frame = ""] = file.children(file.pages[0]?.id ?? "");
    file.edit((tx) => tx.set(frame, { rotation: 90 }));
  });
  // The frame's corner is at (300, 200), and the pin at (40, 60) from it, turned clockwise.
  await expectBoth([240, 240]);
  await ada.press("Delete");
  await expectBoth([140, 160]);
  await ada.press("Mod+z");
  await expectBoth([240, 240]);
});

test("a thread is answered, edited, resolved and deleted, found from another page, and caught up on", async () => {
  const file = await world.server.createFile();
  const { created } = await world.server.api<{ created: string[] }>("POST", `/files/${file}/changes`, {
    operations: [{ op: "create", parent: "0:0", props: { type: "page", name: "Far" } }],
  });
  const { id } = await world.server.api<{ id: string }>("POST", `/files/${file}/threads`, {
    body: "Over here",
    anchor: { page: created[0], point: { x: 9000, y: 9000 } },
  });
  const [ada] = await world.join(file, "Ada", "comment");
  await ada.page.getByRole("tab", { name: "Comments" }).click();
  expect(await ada.page.locator(".pin").count()).toBe(0);
  await rows(ada.page, "Threads").getByText("Over here").click();
  const adas = dialog(ada.page, "Thread");
  await adas.waitFor();
  await expectPin(ada, [9000, 9000]);

  const viewer = await world.person("Vic");
  await world.share(file, viewer, "view");
  const vic = await editorIn(await viewer.visit(`/files/${file}?thread=${id}`));
  const vics = dialog(vic.page, "Thread");
  await vics.getByText("Over here").waitFor();
  expect(await vics.getByRole("textbox").count()).toBe(0);

  // Half a reply outlasts its popover.
  await ada.field("Reply").fill("On my wya");
  await ada.press("Escape");
  await adas.waitFor({ state: "detached" });
  await ada.page.locator(".pin").click();
  viewer.link.cut();
  await button(adas, "Send").click();
  await rows(adas, "Comments").getByText("On my wya").waitFor();
  await vic.page.getByText("The server cannot be reached.").waitFor();
  viewer.link.heal();
  await vics.getByText("On my wya").waitFor();

  // Only her own comment has a menu.
  await choose(button(adas, "Comment actions"), "Edit");
  await ada.fill("Edit the comment", "On my way");
  await vics.getByText("On my way").waitFor();
  await vics.getByText("(edited)").waitFor();
  await choose(button(adas, "Comment actions"), "Delete…");
  await answer(ada.page, "Delete this comment?", {}, "Delete");
  await expect.poll(() => rows(vics, "Comments").count()).toBe(1);

  await button(adas, "Resolve").click();
  await ada.page.locator(".pin").waitFor({ state: "detached" });
  await vic.page.getByText("No open threads").waitFor();
  await ada.page.getByLabel("Resolved").check();
  await ada.page.locator(".pin").click();
  await button(adas, "Reopen").click();
  await rows(vic.page, "Threads").getByText("Over here").waitFor();

  // With no pointer.
  await ada.press("Escape");
  await adas.waitFor({ state: "detached" });
  await button(ada.page, "Start a thread").press("Enter");
  await ada.fill("Add a comment", "By keyboard");
  await choose(button(adas, "Thread actions"), "Delete thread…");
  await rows(vic.page, "Threads").getByText("By keyboard").waitFor();
  await answer(ada.page, "Delete this thread?", {}, "Delete");
  await expect.poll(() => rows(vic.page, "Threads").count()).toBe(1);
});

test("markup, quotes and line breaks in names and comments stay text", async () => {
  const markup = (name: string): string => `${name} <img src=x id=injected> "a" 'b' &amp; (.*\n</title><b>c`;
  const oneLine = (text: string): string => text.replace("\n", " ");
  const [fileName, adaName, benName] = [markup("File"), markup("Ada"), markup("Ben")];
  const file = await world.server.createFile(fileName);
  const [ada] = await world.join(file, adaName);
  const benPerson = await world.person(benName);
  await world.share(file, benPerson);
  const ben = await benPerson.visit("/");

  const thread = await comment(ada, [200, 200], markup("First"));
  await ada.field("Reply").pressSequentially("@Ben");
  await ada.page.getByRole("option", { name: "Ben" }).click();
  await ada.press("Shift+Enter", "<", "i", ">", "Enter");
  const reply = `@${oneLine(benName)} \n<i>`;
  await expect.poll(() => thread.locator(".comment-body").allInnerTexts()).toEqual([markup("First"), reply]);
  expect(await thread.locator("mark").textContent()).toBe(`@${oneLine(benName)}`);
  expect(await ada.page.title()).toBe(`${oneLine(fileName)} – Artel`);
  await button(ada.page, "Share").click();
  await expect
    .poll(() => rows(ada.page, "People with access").locator("strong").allTextContents())
    .toEqual(expect.arrayContaining([adaName, benName]));

  await link(ben, "Shared with me").click();
  expect(await rows(ben, "Files").locator("strong").textContent()).toBe(fileName);
  await button(ben, "Inbox, 1 unread").click();
  const notification = await rows(ben, "Notifications").textContent();
  for (const text of [adaName, reply, fileName]) expect(notification).toContain(text);
  for (const page of [ada.page, ben]) expect(await page.locator("#injected, b, i").count()).toBe(0);
});
