// Versions and backups, against the real server.

import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { binary } from "./support/binaries.js";
import { objectsOf } from "./support/mirror.js";
import { add, pageOf, problemsOf, Room } from "./support/room.js";

const artel = (...options: string[]): Promise<unknown> => promisify(execFile)(binary("artel"), options);

test("a version holds what its author saw, and opens for reading only", async () => {
  const room = await Room.start();
  const [a, b] = await room.pair();
  add(a);
  const seen = await room.settle(a, b);
  a.disconnect();
  add(b);
  await b.saved();
  const versions = `/files/${room.id}/versions`;
  const { id } = await room.server.call<{ id: string }>("POST", versions, { name: "Seen", seq: a.seq });

  const old = await room.open(undefined, { version: id });
  expect([objectsOf(old), old.role]).toEqual([seen, "view"]);
  expect(() => add(old)).toThrow(expect.objectContaining({ code: "read-only" }));
  await room.server.call("POST", `${versions}/${id}/restore`);
  expect(await room.settle(b)).toEqual(seen);
});

test("a client that is ahead of a backup taken under its edits reconnects and converges", async () => {
  const room = await Room.start("--checkpoint-secs", "1", "--journal-keep-secs", "0");
  const { data } = room.server;
  const backup = `${data}-backup`;
  onTestFinished(() => rmSync(backup, { recursive: true, force: true }));
  const [a, b] = await room.pair();
  const old = add(a);
  await a.saved();
  let done = false;
  const backingUp = artel("backup", backup, "--data", data).finally(() => {
    done = true;
  });
  while (!done) {
    add(b);
    await b.saved();
  }
  await backingUp;
  const lost = add(a);
  await room.settle(a, b);

  await room.server.stop();
  const unsaved = add(a);
  rmSync(data, { recursive: true });
  await artel("restore", backup, "--data", data);
  await artel("verify", "--data", data);
  await room.server.start();
  await room.settle(a, b);
  expect(problemsOf(a)).toEqual(["rewound"]);
  expect([old, lost, unsaved].map((id) => b.children(pageOf(b)).includes(id))).toEqual([true, false, true]);
});
