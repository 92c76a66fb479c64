import { readFile } from "node:fs/promises";
import { afterAll, afterEach, beforeAll, expect, expectTypeOf, test } from "vitest";
import {
  type Api,
  ArtelError,
  createApi,
  type Live,
  type LiveQuery,
  type Schemas,
} from "../src/api/index.js";
import { Link } from "./support/proxy.js";
import { ADMIN_KEY, Server } from "./support/server.js";

const server = new Server([]);
const cleanups: (() => void)[] = [];
const anchor = { page: "0:1", point: { x: 1, y: 2 } };
let admin: Api;
let people = 0;

beforeAll(async () => {
  await server.start();
  admin = createApi({ server: server.url, key: ADMIN_KEY });
});
afterEach(() => {
  for (const cleanup of cleanups.splice(0)) cleanup();
});
afterAll(() => server.remove());

/** A new account, whose client has a network of its own. */
async function person(): Promise<{ id: string; key: string; api: Api; link: Link }> {
  const { id } = await admin.post("/users", { body: { name: "Ada", email: `ada${++people}@example.com` } });
  const { id: key, key: secret } = await admin.post("/users/{id}/keys", { id, body: { name: "Tests" } });
  const link = await new Link(() => server.port).listen();
  cleanups.push(() => link.close());
  return { id, key, link, api: createApi({ server: link.url, key: secret }) };
}

async function sharedFile(user: string): Promise<string> {
  const { id } = await admin.post("/files", { body: { name: "Poster" } });
  await admin.put("/files/{id}/members/{user}", { id, user, body: { role: "comment" } });
  return id;
}

function watch<T>(api: Api, query: LiveQuery, load: (signal: AbortSignal) => Promise<T>): Live<T> {
  const live = api.live(query, load, () => undefined);
  cleanups.push(() => live.stop());
  return live;
}

function watchComments(api: Api, id: string): Live<string[]> {
  return watch(api, `threads:${id}`, async (signal) =>
    (await api.all("/files/{id}/threads", { id, signal })).flatMap(({ comments }) =>
      comments.map(({ body }) => body),
    ),
  );
}

const comment = (id: string, body: string): Promise<unknown> =>
  admin.post("/files/{id}/threads", { id, body: { body, anchor } });

test("calls are typed from the OpenAPI document", async () => {
  const file = await admin.post("/files", { body: { name: "Poster" } });
  expectTypeOf(file).toEqualTypeOf<Schemas["File"]>();
  expect(await admin.patch("/files/{id}", { id: file.id, body: { name: "Flyer" } })).toMatchObject({
    name: "Flyer",
  });
  await admin.post("/files/{id}/trash", { id: file.id });
  expect(await admin.delete("/files/{id}", { id: file.id })).toBeUndefined();

  // @ts-expect-error: the path's parameter is missing
  await expect(admin.get("/files/{id}")).rejects.toMatchObject({ code: "invalid" });
  // @ts-expect-error: the body has no such field
  await expect(admin.post("/files", { body: { title: "Poster" } })).rejects.toMatchObject({ status: 422 });
  // @ts-expect-error: the route has no such method
  await expect(admin.delete("/me")).rejects.toMatchObject({ status: 405 });
});

test("a failure is an ArtelError with the server's code, and an abort is the caller's own", async () => {
  const missing = await admin.get("/files/{id}", { id: "a/b?c" }).catch((error: unknown) => error);
  expect(missing).toBeInstanceOf(ArtelError);
  expect(missing).toMatchObject({ status: 404, code: "not-found" });
  await expect(admin.delete("/files/{id}/links/{link}", { id: "a", link: ".." })).rejects.toMatchObject({
    code: "invalid",
  });
  await expect(admin.get("/me", { signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
  const { api, link } = await person();
  link.unplug();
  await expect(api.get("/me")).rejects.toMatchObject({ code: "unreachable" });
});

test("bytes are sent as they are, and an idempotency key applies changes once", async () => {
  const body = await readFile(new URL("../../../crates/formats/tests/fixtures/card.fig", import.meta.url));
  const { id } = await admin.post("/imports", { name: "A & B", body });
  expect((await admin.get("/files/{id}", { id })).name).toBe("A & B");
  const create = (): Promise<Schemas["Outcome"]> =>
    admin.post("/files/{id}/changes", {
      id,
      idempotencyKey: "once",
      body: { operations: [{ op: "create", parent: "0:1", props: { type: "frame" } }] },
    });
  expect(await create()).toEqual(await create());
});

test("a list is fetched a page at a time, as far as it is read", async () => {
  const { api, link } = await person();
  for (const name of "abcde") await api.post("/teams", { body: { name } });
  for await (const _ of api.each("/teams", { limit: 2 })) break;
  expect(link.count(/^GET \/api\/v1\/teams/)).toBe(1);
  expect((await api.all("/teams", { limit: 2 })).map(({ name }) => name).sort()).toEqual([..."abcde"]);
});

test("queries share one stream, and each follows its own changes", async () => {
  const { id: user, api, link } = await person();
  const id = await sharedFile(user);
  const comments = watchComments(api, id);
  const name = watch(api, `file:${id}`, async () => (await api.get("/files/{id}", { id })).name);
  await expect.poll(() => comments.state).toMatchObject({ status: "live", value: [] });
  await comment(id, "First");
  await admin.patch("/files/{id}", { id, body: { name: "Flyer" } });
  await expect.poll(() => [comments.state.value, name.state.value]).toEqual([["First"], "Flyer"]);
  expect(link.count(/^GET \/api\/v1\/live/)).toBe(1);
});

test("a query keeps its value through an outage, and catches up", async () => {
  const { id: user, api, link } = await person();
  const id = await sharedFile(user);
  await comment(id, "Before");
  const comments = watchComments(api, id);
  await expect.poll(() => comments.state.status).toBe("live");
  link.unplug();
  await expect.poll(() => comments.state).toMatchObject({ status: "offline", value: ["Before"] });
  await comment(id, "During");
  link.heal();
  await expect
    .poll(() => comments.state)
    .toEqual({ status: "live", value: ["Before", "During"], error: undefined });
});

test("a load that fails is tried again", async () => {
  let calls = 0;
  const flaky = watch(admin, "me", async () => {
    if (++calls < 4) throw new Error("not yet");
    return "loaded";
  });
  await expect.poll(() => flaky.state).toMatchObject({ status: "live", value: "loaded" });
});

test("a revoke ends one query and leaves the others, and refresh takes it up again", async () => {
  const { id: user, api } = await person();
  const [lost, kept] = [await sharedFile(user), await sharedFile(user)];
  const [first, second] = [watchComments(api, lost), watchComments(api, kept)];
  await expect.poll(() => first.state.status).toBe("live");
  await admin.delete("/files/{id}/members/{user}", { id: lost, user });
  await expect.poll(() => first.state).toMatchObject({ status: "denied", value: undefined });
  await comment(kept, "Still here");
  await expect.poll(() => second.state.value).toEqual(["Still here"]);

  await admin.put("/files/{id}/members/{user}", { id: lost, user, body: { role: "view" } });
  await first.refresh();
  await comment(lost, "Welcome back");
  await expect.poll(() => first.state).toMatchObject({ status: "live", value: ["Welcome back"] });
});

test("the end of a key ends all its queries", async () => {
  const { id, key, api } = await person();
  const lives = [watch(api, "me", () => api.get("/me")), watch(api, "files", () => api.all("/files"))];
  const statuses = (): string[] => lives.map(({ state }) => state.status);
  await expect.poll(statuses).toEqual(["live", "live"]);
  await admin.delete("/users/{id}/keys/{key}", { id, key });
  await expect.poll(statuses).toEqual(["denied", "denied"]);
  expect(lives[0]?.state.error?.status).toBe(401);
});

test("a grant reaches its own file's comments, and nothing else", async () => {
  const { id } = await admin.post("/files", { body: { name: "Poster" } });
  const body = { user: { id: "42", name: "Grace" }, role: "comment" } as const;
  const api = createApi({ server: server.url, auth: () => admin.post("/files/{id}/grants", { id, body }) });
  const [comments, files] = [watchComments(api, id), watch(api, "files", () => api.all("/files"))];
  await api.post("/files/{id}/threads", { id, body: { body: "Embedded", anchor } });
  await expect.poll(() => [comments.state.value, files.state.status]).toEqual([["Embedded"], "denied"]);
});

test("a query that the server would refuse does not spoil the stream for the others", () => {
  expect(() => watchComments(admin, "a,b")).toThrow("not a live query");
  expect(() => {
    for (let file = 0; file <= 32; file++) watchComments(admin, `file${file}`);
  }).toThrow("at most 32");
});

test("an application's own fetch makes the requests", async () => {
  const asked: string[] = [];
  const logging = (url: string, init: RequestInit): Promise<Response> => {
    asked.push(`${init.method} ${url}`);
    return fetch(url, init);
  };
  await createApi({ server: server.url, key: ADMIN_KEY, fetch: logging }).get("/me");
  expect(asked).toEqual([`GET ${server.url}/api/v1/me`]);
});
