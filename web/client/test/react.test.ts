// The hooks, in a page that is only a DOM, against the real server.

import { Window } from "happy-dom";
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { ROOT } from "../src/index.js";
import { useFile, usePages } from "../src/react.js";
import { Room } from "./support/room.js";
import { ADMIN_KEY } from "./support/server.js";

function Probe({ run }: { run(): void }) {
  run();
  return null;
}

function mount<P, T>(hook: (props: P) => T, first: P) {
  const window = new Window();
  vi.stubGlobal("window", window);
  const root = createRoot(window.document.createElement("div") as unknown as Element);
  onTestFinished(() => root.unmount());
  const renders: T[] = [];
  const render = (props: P) => root.render(createElement(Probe, { run: () => renders.push(hook(props)) }));
  render(first);
  return { renders, render };
}

test("useFile uses the latest functions, and reopens only for other options", async () => {
  const room = await Room.start();
  const plain = { server: (await room.link()).url, file: room.id, key: ADMIN_KEY };
  const [first, second] = [vi.fn(fetch), vi.fn(fetch)];
  const { renders, render } = mount(useFile, { ...plain, fetch: first });
  await expect.poll(() => renders.at(-1)?.file?.status).toBe("online");
  const file = renders.at(-1)?.file;
  expect(first).toHaveBeenCalled();

  const count = renders.length;
  render({ ...plain, fetch: second });
  await expect.poll(() => renders.length).toBe(count + 1);
  await expect.poll(() => file?.loadAsset("0".repeat(64)).catch(() => second.mock.calls.length)).toBeTruthy();
  expect(renders.at(-1)?.file).toBe(file);

  render({ ...plain, file: "unknown", fetch: second });
  await expect.poll(() => renders.at(-1)?.error).toMatchObject({ status: 404 });
  expect(file?.status).toBe("closed");
});

test("usePages renders again for a change to the pages, and for no other", async () => {
  const [mine, theirs] = await (await Room.start()).pair();
  const { renders } = mount(usePages, mine);
  await expect.poll(() => renders.length).toBe(1);
  const page = theirs.pages[0]?.id ?? "";
  theirs.edit((tx) => tx.create({ parent: page, props: { type: "frame" } }));
  await expect.poll(() => mine.children(page).length).toBe(1);
  theirs.edit((tx) => tx.create({ parent: ROOT, props: { type: "page", name: "Second" } }));
  await expect.poll(() => renders.at(-1)?.at(-1)?.props.name).toBe("Second");
  expect(renders.map((pages) => pages.length)).toEqual([1, 2]);
});
