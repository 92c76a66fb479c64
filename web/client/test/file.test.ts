// The public surface, against the real server.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { ArtelError, openFile, ROOT, type Transaction } from "../src/index.js";
import { add, pageOf, problemsOf, Room, watch } from "./support/room.js";
import { ADMIN_KEY } from "./support/server.js";

describe("opening", () => {
  test("gives a usable file", async () => {
    const room = await Room.start();
    const a = await room.open();
    expect(a).toMatchObject({
      id: room.id,
      name: "Test",
      role: "edit",
      status: "online",
      unsaved: 0,
      problems: [],
    });
    expect([a.pages.length, a.pages[0]?.parent, a.canUndo, a.canRedo]).toEqual([1, ROOT, false, false]);
    expect(a.pages).toBe(a.pages);
    await a.loadPage(pageOf(a));
    await expect(a.loadPage(add(a))).rejects.toMatchObject({ code: "missing" });
    await expect(a.loadAsset("0".repeat(64))).rejects.toMatchObject({ code: "unavailable" });
  });

  test("rejects with no access, with no server, and when it is called off", async () => {
    const room = await Room.start();
    await expect(room.open(undefined, { key: "wrong" })).rejects.toMatchObject({
      name: "ArtelError",
      status: 401,
    });
    await expect(room.open(undefined, { file: "unknown" })).rejects.toMatchObject({ status: 404 });
    await expect(openFile({ file: room.id })).rejects.toThrow(/"server"/);
    const link = await room.link();
    link.unplug();
    await expect(room.open(link)).rejects.toMatchObject({ code: "unreachable" });
    await expect(room.open(link, { signal: AbortSignal.timeout(10) })).rejects.toMatchObject({
      name: "TimeoutError",
    });
  });

  test("with a grant shows the application's own user, and asks again after a failure", async () => {
    const room = await Room.start();
    const body = { user: { id: "ada", name: "Ada" }, role: "edit" };
    const auth = vi.fn(() => room.server.call<{ grant: string }>("POST", `/files/${room.id}/grants`, body));
    auth.mockRejectedValueOnce(new Error("our back end is down"));
    const [guest, host] = [await room.open(undefined, { key: undefined, auth }), await room.open()];
    add(guest, { text: "a".repeat(300_000) });
    await room.settle(guest, host);
    await expect.poll(() => host.presence.others).toMatchObject([{ user: { name: "Ada" }, state: {} }]);
  });
});

describe("an edit", () => {
  test("that is misused throws, and changes nothing", async () => {
    const a = await (await Room.start()).open();
    const events = watch(a, () => "change");
    let kept: Transaction | undefined;
    const misuses: ((tx: Transaction) => unknown)[] = [
      (tx) => tx.set("card", {}),
      (tx) => tx.move(pageOf(a), { parent: ROOT, index: -1 }),
      () => a.undo(),
      () => Promise.resolve(),
    ];
    for (const misuse of misuses) {
      const build = (tx: Transaction): unknown => {
        kept = tx;
        tx.create({ parent: pageOf(a) });
        return misuse(tx);
      };
      expect(() => a.edit(build)).toThrow(ArtelError);
    }
    expect(() => kept?.delete(pageOf(a))).toThrow(/has ended/);
    expect([events, a.children(pageOf(a)), a.unsaved, a.canUndo]).toEqual([[], [], 0, false]);
  });

  test("is told of its own refusals, not those of its batch", async () => {
    const a = await (await Room.start()).open();
    const edits = [
      a.edit((tx) => tx.set(pageOf(a), { name: "Cover" })),
      a.edit((tx) => tx.delete(pageOf(a))),
    ];
    expect(await Promise.all(edits.map((edit) => edit.saved))).toEqual([
      { refused: [] },
      { refused: [{ id: pageOf(a), reason: "last-page", message: "a file needs one visible page" }] },
    ]);
  });

  test("made by a listener reaches every listener after its cause", async () => {
    const a = await (await Room.start()).open();
    a.on("change", ({ changed }) => changed.length > 0 && add(a));
    const order: string[] = [];
    a.on("change", ({ created }) => order.push(created.length > 0 ? "effect" : "cause"));
    a.edit((tx) => tx.set(pageOf(a), { name: "Cover" }));
    expect(order).toEqual(["cause", "effect"]);
  });
});

describe("access", () => {
  test("someone who is made a viewer has their edits rolled back, is told, and keeps watching", async () => {
    const room = await Room.start();
    const user = await room.addUser("bea", "edit");
    const [a, b] = [await room.open(), await room.open(undefined, { key: user.key })];
    await room.setRole(user.id, "view");
    await expect.poll(() => b.role).toBe("view");
    for (const name of ["small", "large".repeat(100_000)]) {
      const { refused } = await b.edit((tx) => tx.set(pageOf(b), { name })).saved;
      expect(refused).toMatchObject([{ reason: "read-only" }]);
    }
    add(a);
    await room.settle(a, b);
  });

  test("once lost strands the unsaved edits, which can be exported, and saved if it comes back", async () => {
    const room = await Room.start();
    const user = await room.addUser("bea", "edit");
    const b = await room.open(undefined, { key: user.key });
    await room.setRole(user.id, undefined);
    await expect.poll(() => b.status).toBe("revoked");
    const card = add(b, { name: "Card" });
    b.edit((tx) => tx.set(card, { x: 5, name: undefined }));
    await expect(b.saved()).rejects.toBeInstanceOf(ArtelError);
    expect(problemsOf(b)).toEqual(["stranded"]);

    await room.server.call("POST", `/files/${room.id}/changes`, JSON.parse(await b.exportUnsaved().text()));
    expect((await room.objects()).at(-1)?.props).toEqual({ type: "frame", x: 5 });
    await room.setRole(user.id, "edit");
    b.connect();
    await room.settle(b);
    expect(problemsOf(b)).toEqual([]);
  });

  test("is renewed over the socket before the token expires", async () => {
    const room = await Room.start("--token-secs", "6");
    const link = await room.link();
    const a = await room.open(link);
    await expect.poll(() => link.count(/\/open$/)).toBeGreaterThan(3);
    add(a, { text: "a".repeat(300_000) });
    await room.settle(a);
    expect(link.count(/\/socket/)).toBe(1);
  });
});

test("presence past the limit is a problem until it fits again", async () => {
  const room = await Room.start();
  const [a, b] = await room.pair();
  a.presence.set({ cursor: { x: 1, y: 2 }, selection: "a".repeat(20_000) });
  await expect.poll(() => problemsOf(a)).toEqual(["presence"]);
  a.presence.set({ selection: undefined });
  await expect.poll(() => b.presence.others[0]?.state).toEqual({ cursor: { x: 1, y: 2 } });
  expect([problemsOf(a), a.status]).toEqual([[], "online"]);
});

describe("closing", () => {
  test("offline rejects what waits to be saved, and takes no more edits", async () => {
    const a = await (await Room.start()).open();
    a.disconnect();
    const rejected = expect(a.edit((tx) => tx.create({ parent: pageOf(a) })).saved).rejects.toMatchObject({
      code: "closed",
    });
    await a.close();
    await rejected;
    expect(a.status).toBe("closed");
    expect(() => add(a)).toThrow(/closed/);
  });

  test("lets a script that uses the built package end, with its last edit saved", async () => {
    const room = await Room.start();
    const options = { server: room.server.url, file: room.id, key: ADMIN_KEY };
    const script = `
      import { openFile } from "@artel/client";
      const file = await openFile(${JSON.stringify(options)});
      file.edit((tx) => tx.create({ parent: file.pages[0].id }));
      await file.close();
      console.log(process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length);`;
    const cwd = new URL("..", import.meta.url);
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
      cwd,
    });
    expect([stdout.trim(), (await room.objects()).length]).toEqual(["0", 2]);
  });
});
