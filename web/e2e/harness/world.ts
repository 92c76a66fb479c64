import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { type Browser, type BrowserContext, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { LAUNCH, VIEWPORT } from "./browser";
import { Link } from "./link";
import { Server } from "./server";
import { Tab } from "./tab";

/** What the browser itself logs when the network is cut or the server says no. */
const NETWORK_NOISE = /^(Failed to load resource|WebSocket connection to)/;

/** Someone with a browser profile and a network of their own. */
export class Person {
  readonly id: string;
  readonly context: BrowserContext;
  readonly link: Link;
  readonly errors: string[] = [];

  constructor(id: string, context: BrowserContext, link: Link) {
    this.id = id;
    this.context = context;
    this.link = link;
    context.on("weberror", (error) => this.errors.push(String(error.error().stack)));
    context.on("console", (message) => {
      if (message.type() === "error" && !NETWORK_NOISE.test(message.text())) this.errors.push(message.text());
    });
  }

  async visit(path: string): Promise<Page> {
    const page = await this.context.newPage();
    await page.goto(this.link.url + path);
    return page;
  }

  async open(file: string): Promise<Tab> {
    const tab = new Tab(await this.visit(`/files/${file}`));
    await tab.ready();
    return tab;
  }

  async setOffline(offline: boolean): Promise<void> {
    if (offline) this.link.cut();
    else this.link.heal();
    await this.context.setOffline(offline);
  }
}

/** A server and a browser for one test file. */
export class World {
  server!: Server;
  browser!: Browser;
  readonly people: Person[] = [];
  #accounts = 0;

  /** A new account, signed in. Pass `context` to use a browser other than the shared one. */
  async person(name: string, context?: BrowserContext): Promise<Person> {
    const email = `person${++this.#accounts}@example.com`;
    const { id } = await this.server.api<{ id: string }>("POST", "/users", { name, email });
    const { key } = await this.server.api<{ key: string }>("POST", `/users/${id}/keys`, { name: "Tests" });
    const own = context ?? (await this.browser.newContext({ viewport: VIEWPORT }));
    await own.setExtraHTTPHeaders({ authorization: `Bearer ${key}` });
    const person = new Person(id, own, await Link.to(this.server));
    this.people.push(person);
    return person;
  }

  /** A browser with no credentials, for the server's sign-in link. */
  async firstUser(): Promise<Person> {
    const person = new Person(
      "",
      await this.browser.newContext({ viewport: VIEWPORT }),
      await Link.to(this.server),
    );
    this.people.push(person);
    return person;
  }

  async share(file: string, person: Person, role = "edit"): Promise<void> {
    await this.server.api("PUT", `/files/${file}/members/${person.id}`, { role });
  }

  /** A new person, with the file open. */
  async join(file: string, name: string, role = "edit"): Promise<[Tab, Person]> {
    const person = await this.person(name);
    await this.share(file, person, role);
    return [await person.open(file), person];
  }

  async import(path: string): Promise<string> {
    const name = basename(path, ".fig");
    return (await this.server.api<{ id: string }>("POST", `/imports?name=${name}`, await readFile(path))).id;
  }

  /** Waits until every tab says Saved and holds exactly the server's document. */
  async converged(file: string, ...tabs: Tab[]): Promise<void> {
    for (const tab of tabs) await tab.saved();
    const stored = await this.server.objects(file);
    for (const tab of tabs) await expect.poll(() => tab.objects()).toEqual(stored);
  }
}

/** Call once in a test file. People last for one test, which fails if a page of theirs logged an error. */
export function useWorld(flags: readonly string[] = []): World {
  const world = new World();
  beforeAll(async () => {
    world.server = await Server.create(flags);
    world.browser = await chromium.launch(LAUNCH);
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") console.error(`The server logged:\n${world.server.log}`);
    const people = world.people.splice(0);
    for (const { context, link } of people) {
      await context.close();
      link.close();
    }
    expect(people.flatMap(({ errors }) => errors)).toEqual([]);
  });
  afterAll(async () => {
    await world.browser?.close();
    await world.server?.close();
  });
  return world;
}
