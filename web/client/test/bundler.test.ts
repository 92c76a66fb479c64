import { expect, test } from "vitest";
import { Bundler } from "../src/net/bundler.js";

test("small blobs that are asked for together share a request, and large ones go alone", async () => {
  const paths: string[] = [];
  const bundler = new Bundler(async (path) => {
    paths.push(path);
    const names = path.split("/").at(-1)?.split(".").map(Number) ?? [];
    return new Uint8Array(names.length > 1 ? names.flatMap((name) => [0, 0, 0, 1, name]) : names);
  });
  const sizes = [1, 1, 1 << 20, ...Array(18).fill(1)];
  const blobs = await Promise.all(sizes.map((size, name) => bundler.get(`${name}`, size)));
  expect(blobs.map((blob) => [...blob])).toEqual(sizes.map((_, name) => [name]));
  expect([...(await bundler.get("99", 1))]).toEqual([99]);
  expect(paths).toEqual([
    "data/bundle/0.1",
    "data/2",
    "data/bundle/3.4.5.6.7.8.9.10.11.12.13.14.15.16.17.18",
    "data/bundle/19.20",
    "data/99",
  ]);
});
