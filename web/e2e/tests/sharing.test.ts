import { expect, test } from "vitest";
import {
  answer,
  button,
  choose,
  dialog,
  editorIn,
  expectFiles,
  link,
  PASSWORD,
  pathOf,
  rows,
  submit,
} from "../harness/screens";
import { useWorld } from "../harness/world";

const world = useWorld();

test("first run, an invitation, a guest's link, a comment with a mention, and a revoke", async () => {
  // The first user works before having a name.
  const page = await (await world.firstUser()).visit(world.server.signIn);
  await button(page, "New file").click();
  const ada = await editorIn(page);
  const filePath = pathOf(page.url());
  await ada.draw("r", [100, 100], [300, 200]);
  await ada.saved();
  await choose(button(page, "File actions"), "Rename…");
  await answer(page, "Rename file", { Name: "Poster" }, "Rename");
  await page.getByRole("heading", { name: "Poster" }).waitFor();

  await link(page, "Files").click();
  await button(page, "Set up your account").click();
  await answer(
    page,
    "Set up your account",
    { Name: "Ada", Email: "ada@example.com", Password: PASSWORD },
    "Save",
  );
  expect(await page.getByText("Welcome to Artel").count()).toBe(0);

  await link(page, "People").click();
  await button(page, "Invite").click();
  await answer(page, "Invite someone", { Name: "Ben", Email: "ben@example.com" }, "Invite");
  const invitation = pathOf(await page.getByLabel("Invitation link").inputValue());
  const bens = await (await world.firstUser()).visit(invitation);
  await submit(bens, { Name: "Ben Okri", Password: PASSWORD }, "Continue");
  await bens.getByText("No files yet").waitFor();
  await page.keyboard.press("Escape");
  await rows(page, "People").getByText("Ben Okri").waitFor();

  await link(page, "All files").click();
  await page.getByRole("link", { name: "Poster" }).click();
  await ada.ready();
  await button(page, "Share").click();
  const share = dialog(page, /^Share/);
  await submit(share, { "Add someone by email": "nobody@example.com" }, "Add");
  await share.getByText("No account has the address").waitFor();
  await submit(share, { "Add someone by email": " BEN@example.com " }, "Add");
  await expectFiles(bens, "Poster");
  await share.getByLabel("The link's role").selectOption("comment");
  await share.getByLabel("How long the link works").selectOption("For a day");
  await button(share, "Create link").click();
  const shared = pathOf(await share.getByLabel("Link to comment").inputValue());
  await rows(share, "Links").getByText("Until").waitFor();

  const guests = await (await world.firstUser()).visit(shared);
  await submit(guests, { "Your name": "Cleo" }, "Open as a guest");
  const cleo = await editorIn(guests);
  expect(await cleo.tree()).toBe("Rectangle 1");
  expect(await button(guests, "Rectangle").count()).toBe(0);
  await rows(share, "People with access").getByText("Cleo").waitFor();

  await cleo.press("c");
  await cleo.click([150, 150]);
  await cleo.field("Add a comment").pressSequentially("Bolder, @ok");
  await guests.getByRole("option", { name: "Ben Okri" }).waitFor();
  await cleo.press("Enter", "?", "Enter");
  await dialog(guests, "Thread").locator("mark", { hasText: "@Ben Okri" }).waitFor();

  await button(bens, "Inbox, 1 unread").click();
  await rows(bens, "Notifications").getByText("Mentioned you in Poster").click();
  await dialog(bens, "Thread").getByText("Bolder, @Ben Okri ?").waitFor();
  const ben = await editorIn(bens);
  await ben.fill("Reply", "Will do");
  await dialog(guests, "Thread").getByText("Will do").waitFor();
  await button(guests, "Inbox, 1 unread").waitFor();
  await button(bens, "Inbox").waitFor();

  await button(share, "Withdraw").click();
  await button(share, "Remove Ben Okri").click();
  for (const tab of [cleo, ben]) {
    await expect.poll(() => tab.status.textContent()).toBe("Access ended");
    await expect.poll(() => tab.page.locator(".pin").count()).toBe(0);
    await button(tab.page, "Inbox").waitFor();
  }
  await link(bens, "Files").click();
  await bens.getByText("No files yet").waitFor();
  for (const [path, refusal] of [
    [filePath, "This file cannot be opened"],
    [shared, "This link cannot be used"],
    [invitation, "This invitation cannot be used"],
  ] as const) {
    await guests.goto(new URL(path, guests.url()).href);
    await guests.getByText(refusal).waitFor();
  }
});

test("someone who is made a viewer in mid-drag is told, loses the unsaved part, and keeps watching", async () => {
  const file = await world.server.createFile();
  const [ada] = await world.join(file, "Ada");
  const [ben, { id, link: network }] = await world.join(file, "Ben");
  await ada.draw("r", [100, 100], [200, 200]);
  await world.converged(file, ada, ben);
  await button(ada.page, "Share").click();
  const role = ada.page.getByLabel("Role of Ben");
  await role.waitFor();

  await ben.hover([150, 150]);
  await ben.page.mouse.down();
  await ben.hover([250, 150]);
  await expect.poll(async () => (await ada.props("Rectangle 1"))?.x).toBe(200);
  // The cut makes sure that some of the drag is still unsaved when the role changes.
  network.cut();
  await ben.hover([350, 150]);
  expect((await ben.props("Rectangle 1"))?.x).toBe(300);
  await role.selectOption("view");
  await expect
    .poll(() => world.server.api("GET", `/files/${file}/members`))
    .toMatchObject({
      items: expect.arrayContaining([
        expect.objectContaining({ user: expect.objectContaining({ id }), role: "view" }),
      ]),
    });
  network.heal();

  await ben.page.getByText("You can now only view this file.").waitFor();
  await ben.page.getByText("A change of yours was not applied").waitFor();
  await ben.hover([450, 150]);
  await ben.page.mouse.up();
  await world.converged(file, ada, ben);
  expect((await ben.props("Rectangle 1"))?.x).toBe(200);

  // On a link that never broke, the change arrives too.
  await role.selectOption("comment");
  await ben.page.getByText("Can comment", { exact: true }).waitFor();
  await ada.press("Escape");
  await ada.draw("o", [400, 300], [500, 400]);
  await expect.poll(() => ben.tree()).toBe("Rectangle 1, Ellipse 1");
});

test("a team's files are made, copied, moved, trashed and restored, and a teammate sees each step", async () => {
  const ada = await (await world.person("Ada")).visit("/");
  const benPerson = await world.person("Ben");
  const ben = await benPerson.visit("/");
  const { items } = await world.server.api<{ items: { id: string; email: string }[] }>("GET", "/users");
  const email = items.find(({ id }) => id === benPerson.id)?.email ?? "";
  const act = (name: string, item: string): Promise<void> => choose(button(ada, `Actions for ${name}`), item);

  await button(ada, "New team").click();
  await answer(ada, "New team", { Name: "Studio" }, "Create");
  await link(ada, "Members").click();
  await ada.getByLabel("Their role").selectOption("view");
  await submit(ada, { "Add someone by email": email }, "Add");
  await link(ben, "Studio").waitFor();
  await link(ada.getByRole("navigation"), "Studio").click();
  await button(ada, "New project").click();
  await answer(ada, "New project", { Name: "Launch" }, "Create");
  await link(ben, "Launch").click();
  await ben.getByText("They show here once an editor adds some.").waitFor();
  expect(await button(ben, "New file").count()).toBe(0);

  await button(ada, "New file").click();
  await expectFiles(ben, "Untitled");
  await editorIn(ada);
  await link(ada, "Files").click();
  await act("Untitled", "Rename…");
  await answer(ada, "Rename file", { Name: "Flyer" }, "Rename");
  await expect.poll(() => ada.locator(":focus").getAttribute("aria-label")).toBe("Actions for Flyer");
  await act("Flyer", "Duplicate");
  await expectFiles(ben, "Flyer", "Flyer (copy)");
  await act("Flyer (copy)", "Move…");
  await ada.getByLabel("Move to").selectOption("My drafts");
  await answer(ada, "Move file", {}, "Move");
  await expectFiles(ben, "Flyer");
  await act("Flyer", "Move to trash");
  await expectFiles(ben);
  await link(ada, "Trash").click();
  await act("Flyer", "Restore");
  await expectFiles(ben, "Flyer");

  await link(ada, "Drafts").click();
  await expectFiles(ada, "Flyer (copy)");
  await act("Flyer (copy)", "Share…");
  await submit(dialog(ada, /^Share/), { "Add someone by email": email }, "Add");
  await link(ben, "Shared with me").click();
  await expectFiles(ben, "Flyer (copy)");
  await ada.keyboard.press("Escape");
  await act("Flyer (copy)", "Move to trash");
  await link(ada, "Trash").click();
  await act("Flyer (copy)", "Delete for good…");
  await answer(ada, "Delete this file?", {}, "Delete");
  await ada.getByText("The trash is empty").waitFor();

  await link(ada.getByRole("navigation"), "Studio").click();
  await link(ada, "Members").click();
  await button(ada, "Remove Ben").click();
  await link(ben, "Studio").waitFor({ state: "detached" });
});
