// Images, against the real server.

import { crc32, deflateSync } from "node:zlib";
import { beforeEach, expect, test } from "vitest";
import { newProfile, storedCount } from "./support/browser.js";
import { add, problemsOf, Room } from "./support/room.js";

beforeEach(newProfile);

/** A black square. */
function png(side: number): Blob {
  const part = (name: string, data: Buffer): Buffer<ArrayBuffer> => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(name), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const header = Buffer.from([0, 0, side >> 8, side, 0, 0, side >> 8, side, 8, 0, 0, 0, 0]);
  const pixels = deflateSync(Buffer.alloc(side * (side + 1)));
  const signature = Buffer.from("89504e470d0a1a0a", "hex");
  const parts = [signature, part("IHDR", header), part("IDAT", pixels), part("IEND", Buffer.alloc(0))];
  return new Blob(parts, { type: "image/png" });
}

test("an image added offline survives a reload, is uploaded before its edit, and a failed fetch is retried", async () => {
  const room = await Room.start();
  const [up, down] = [await room.link(), await room.link()];
  const [first, b] = [await room.open(up, { offline: true }), await room.open(down)];
  first.disconnect();
  const image = png(200);
  const { hash } = await first.addAsset(image);
  const id = add(first, { fills: [{ type: "image", hash }] });
  await first.close();

  up.intercept = (request) => (request.startsWith("PUT") ? 503 : undefined);
  const second = await room.open(up, { offline: true });
  expect(await (await second.loadAsset(hash)).arrayBuffer()).toEqual(await image.arrayBuffer());
  await expect.poll(() => problemsOf(second)).toEqual(["server-storage"]);
  expect([second.unsaved, (await room.objects()).length]).toEqual([1, 1]);
  up.intercept = () => undefined;
  await expect.poll(() => b.get(id)).toBeDefined();

  down.intercept = () => (down.count(/\/assets\//) === 1 ? 502 : undefined);
  expect(await (await b.loadAsset(hash)).arrayBuffer()).toEqual(await image.arrayBuffer());
  expect((await b.loadAsset(hash, { width: 100 })).type).toBe("image/jpeg");
  expect((await fetch(await b.assetUrl(hash))).headers.get("content-type")).toBe("image/png");
  await expect.poll(() => storedCount("assets")).toBe(0);
});

test("an upload that is refused is reported, and holds nothing up", async () => {
  const room = await Room.start();
  const a = await room.open();
  const { hash } = await a.addAsset(new Blob(["not an image"]));
  add(a, { fills: [{ type: "image", hash }] });
  await room.settle(a);
  expect(problemsOf(a)).toEqual(["asset"]);
});
