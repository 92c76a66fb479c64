// Two people's edits that meet, against the real server.

import { describe, expect, test } from "vitest";
import type { Edit } from "../src/index.js";
import { objectsOf } from "./support/mirror.js";
import { add, pageOf, Room, spotOf, watch } from "./support/room.js";

test("of two frames put in each other the first stands, and neither ever vanishes", async () => {
  const room = await Room.start();
  const [a, b] = await room.pair();
  const [f, g] = [add(a), add(a)];
  await room.settle(a, b);
  const counts = watch(b, () => objectsOf(b).length);
  let loser: Edit | undefined;
  await room.apart(a, b, () => {
    a.edit((tx) => tx.move(f, { parent: g }));
    loser = b.edit((tx) => tx.move(g, { parent: f }));
  });
  expect((await loser?.saved)?.refused).toMatchObject([{ id: g, reason: "cycle" }]);
  expect([b.get(f)?.parent, b.get(g)?.parent]).toEqual([g, pageOf(b)]);
  expect(counts).toEqual([3, 3]);
  await room.agree(a, b);
});

describe.each(["A", "B"])("with %s first", (first) => {
  test("a drag that races a regroup never flings the shape", async () => {
    const room = await Room.start();
    const [a, b] = await room.pair();
    const shape = add(a, { x: 1000, y: 1000 });
    await room.apart(first === "A" ? a : b, first === "A" ? b : a, () => {
      a.edit((tx) => tx.set(shape, { x: 1020, y: 1000 }));
      const frame = add(b, { x: 900, y: 900 });
      b.edit((tx) => tx.move(shape, { parent: frame }));
    });
    expect(spotOf(a, shape)).toEqual([1000, 1000]);
    await room.agree(a, b);
  });

  test.each(["ungrouped", "deleted"])(
    "a shape moved into a group that is %s keeps its spot",
    async (fate) => {
      const room = await Room.start();
      const [a, b] = await room.pair();
      const [shape, group] = [add(a, { x: 50, y: 60 }), add(a, { x: 10, y: 20 })];
      const member = add(a, { x: 1, y: 1 }, group);
      await room.apart(first === "A" ? a : b, first === "A" ? b : a, () => {
        a.edit((tx) => tx.move(shape, { parent: group }));
        b.edit((tx) => {
          if (fate === "ungrouped") tx.move(member, { parent: pageOf(b) });
          tx.delete(group);
        });
      });
      expect([a.get(group), a.get(shape)?.parent, spotOf(a, shape)]).toEqual([
        undefined,
        pageOf(a),
        [50, 60],
      ]);
      await room.agree(a, b);
    },
  );
});

test("undoing a move out of a frame that has since been deleted leaves no orphan", async () => {
  const room = await Room.start();
  const [a, b] = await room.pair();
  const frame = add(a, { x: 10, y: 10 });
  const shape = add(a, { x: 5, y: 5 }, frame);
  a.edit((tx) => tx.move(shape, { parent: pageOf(a) }));
  await room.settle(a, b);
  b.edit((tx) => tx.delete(frame));
  await room.settle(a, b);
  expect((await a.undo().saved).refused).toMatchObject([{ id: shape, reason: "parent-missing" }]);
  expect([a.children(pageOf(a)), spotOf(a, shape)]).toEqual([[shape], [15, 15]]);
  await room.agree(a, b);
});

test("a colleague's object survives undoing its frame, and the redos give back the document", async () => {
  const room = await Room.start();
  const [a, b] = await room.pair();
  const frame = add(b, { x: 10, y: 10 });
  b.edit((tx) => tx.set(frame, { x: 30, name: "Card" }));
  await room.settle(a, b);
  const guest = add(a, { x: 1, y: 2 }, frame);
  const before = await room.settle(a, b);
  const present = [a, b].map((file) => watch(file, () => file.get(guest) !== undefined));
  while (b.canUndo) b.undo();
  await room.settle(a, b);
  expect(a.children(pageOf(a))).toEqual([guest]);
  while (b.canRedo) b.redo();
  expect(await room.settle(a, b)).toEqual(before);
  expect(present.flat()).not.toContain(false);
  await room.agree(a, b);
});

test("undo leaves a colleague's later value, and each undo and redo ends where it began", async () => {
  const room = await Room.start();
  const [a, b] = await room.pair();
  const shape = add(a, { x: 1 });
  await room.apart(a, b, () => {
    a.edit((tx) => tx.set(shape, { x: 2 }));
    b.edit((tx) => tx.set(shape, { x: 3 }));
  });
  const values = [];
  for (const step of [() => a.undo(), () => a.redo(), () => b.undo(), () => b.redo()]) {
    step();
    await room.settle(a, b);
    values.push(a.get(shape)?.props.x);
  }
  expect(values).toEqual([3, 3, 2, 3]);
  await room.agree(a, b);
});

test("on a slow link, a change and its undo show once each", async () => {
  const room = await Room.start();
  const link = await room.link();
  const a = await room.open(link);
  const shape = add(a, { x: 1 });
  await a.saved();
  link.delayMs = 250;
  const shown = watch(a, () => a.get(shape)?.props.x);
  a.edit((tx) => tx.set(shape, { x: 2 }));
  await Promise.resolve();
  a.undo();
  await room.agree(a);
  expect(shown).toEqual([2, 1]);
});

test("a batch whose acknowledgement was lost is applied once, at its corrected position", async () => {
  const room = await Room.start();
  const link = await room.link();
  const [a, b] = [await room.open(link), await room.open()];
  link.silence("down");
  const theirs = add(b);
  await b.saved();
  const ours = add(a);
  expect(a.get(ours)?.position).toBe(b.get(theirs)?.position);
  await expect.poll(() => b.get(ours)).toBeDefined();
  expect(a.unsaved).toBe(1);
  link.cut();
  link.heal();
  await room.agree(a, b);
  expect(a.children(pageOf(a))).toEqual([theirs, ours]);
});

test("a gesture is one undo step", async () => {
  const room = await Room.start();
  const a = await room.open();
  const shape = add(a, { x: 0 });
  const gesture = a.gesture();
  for (let x = 1; x <= 3; x++) await a.edit((tx) => tx.set(shape, { x })).saved;
  a.edit((tx) => tx.set(shape, { x: 4 }));
  gesture.end();
  a.edit((tx) => tx.set(shape, { x: 5 }));
  const shown = watch(a, () => a.get(shape)?.props.x);
  for (const step of ["undo", "undo", "redo"] as const) a[step]();
  await room.agree(a);
  expect(shown).toEqual([4, 0, 4]);
});
