import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { REPOSITORY } from "../harness/paths";
import { useWorld } from "../harness/world";

const world = useWorld(["--allowed-origins", "*"]);
let project = "";

function run(line: string, env: object = {}): Promise<{ stdout: string }> {
  const [program = "", ...words] = line.split(" ");
  return promisify(execFile)(program, words, { cwd: project, env: { ...process.env, ...env } });
}

function settings(file: string): object {
  return { ARTEL_SERVER: world.server.url, ARTEL_KEY: world.server.key, ARTEL_FILE: file };
}

// The examples, outside the checkout, with the SDK as a user gets it.
beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), "artel-package-"));
  const filter = (path: string): boolean => !/node_modules|package-lock/.test(path);
  await cp(join(REPOSITORY, "examples"), project, { recursive: true, filter });
  const { stdout } = await promisify(execFile)("npm", ["pack", "--silent", join(REPOSITORY, "web/client")], {
    cwd: project,
  });
  await run(`npm install --no-audit --no-fund --prefer-offline ./${stdout.trim()}`);
}, 300_000);

afterAll(() => rm(project, { recursive: true, force: true }));

test("the package is small, builds with Vite, and holds an application to its own types", async () => {
  const dist = join(project, "node_modules/@artel/client/dist");
  const scripts = await Promise.all(["index.js", "react.js"].map((name) => readFile(join(dist, name))));
  expect(gzipSync(Buffer.concat(scripts), { level: 9 }).length).toBeLessThan(50 << 10);
  await run("npx vite build sticky-notes");
  const misuse = `
    import { openFile } from "@artel/client";
    const file = await openFile<{ text: string }, { away: boolean }>({ file: "id" });
    const text: string | undefined = file.get("1:1")?.props.text;
    // @ts-expect-error
    file.edit((tx) => tx.set("1:1", { text: 7 }));
    // @ts-expect-error
    file.presence.set({ gone: true });`;
  await writeFile(join(project, "misuse.ts"), misuse);
  expect((await run("npx tsc").catch((error) => error)).stdout).toBe("");
  // The package's own declarations are checked too, which the examples' settings skip.
  await writeFile(
    join(project, "api.ts"),
    'export * from "@artel/client/api"; export * from "@artel/client/react";',
  );
  const strictly =
    "npx tsc --ignoreConfig --noEmit --strict --module preserve --target es2023 misuse.ts api.ts";
  expect((await run(strictly).catch((error) => error)).stdout).toBe("");
});

test("the script edits a file that someone has open", async () => {
  const file = await world.server.createFile();
  const [tab] = await world.join(file, "Ada");
  await run("npm run clock", { ...settings(file), TICKS: "2" });
  await world.converged(file, tab);
  expect((await tab.objects()).at(-1)?.props.text).toMatch(/^\d\d:\d\d:\d\d$/);
});

test("two people share the board through its own login", async () => {
  const sources = ["server.ts", "board.tsx", "index.html"].map((name) => join(project, "sticky-notes", name));
  const lines = (await Promise.all(sources.map((path) => readFile(path, "utf8")))).join("").split("\n");
  expect(lines.length).toBeLessThan(150);

  const file = await world.server.createFile();
  const env = { ...process.env, ...settings(file), BOARD_PASSWORD: "secret", PORT: "0" };
  const board = spawn("node", ["--import", "tsx", "sticky-notes/server.ts"], {
    cwd: project,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void board.kill("SIGKILL"));
  const url = String(await once(board.stdout, "data")).trim();
  expect((await fetch(`${url}/grant`, { method: "POST" })).status).toBe(401);
  const signIn = async (name: string) => {
    const page = await world.browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(url);
    await page.getByPlaceholder("Name").fill(name);
    await page.getByPlaceholder("Password").fill("secret");
    await page.keyboard.press("Enter");
    await page.getByText("Saved.").waitFor();
    return page;
  };
  const [ada, bo] = [await signIn("Ada"), await signIn("Bo")];
  await ada.getByText("Here: you, Bo").waitFor();
  await ada.mouse.dblclick(200, 200);
  await bo.getByLabel("Note").fill("Buy milk");
  await expect.poll(() => ada.getByLabel("Note").inputValue()).toBe("Buy milk");
  await ada.mouse.move(210, 210);
  await ada.mouse.down();
  await ada.mouse.move(310, 260, { steps: 4 });
  await ada.mouse.up();
  await expect.poll(() => bo.locator("article").boundingBox()).toMatchObject({ x: 300, y: 250 });
});
