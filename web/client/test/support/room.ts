import { on } from "node:events";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { ClientMessage, ServerMessage } from "../../src/gen/artel/socket.js";
import {
  type ArtelFile,
  type ArtelObject,
  type ObjectId,
  type OpenOptions,
  openFile,
  type PropsInput,
  type Role,
} from "../../src/index.js";
import { Http } from "../../src/net/http.js";
import { START } from "../../src/sync/replica.js";
import { WIRE_VERSION } from "../../src/versions.js";
import { Mirror, objectsOf } from "./mirror.js";
import { Link } from "./proxy.js";
import { ADMIN_KEY, Server } from "./server.js";

/** A server with one file, and the clients that a test opens on it. All go when the test ends. */
export class Room {
  private readonly mirrors = new Map<ArtelFile, Mirror>();

  private constructor(
    readonly server: Server,
    readonly id: string,
  ) {}

  static async start(...flags: string[]): Promise<Room> {
    const server = new Server(flags);
    onTestFinished(() => server.remove());
    await server.start();
    const { id } = await server.call<{ id: string }>("POST", "/files", { name: "Test" });
    return new Room(server, id);
  }

  async link(): Promise<Link> {
    const link = await new Link(() => this.server.port).listen();
    onTestFinished(() => link.close());
    return link;
  }

  /** Through `link`, or a new one. */
  async open(link?: Link, options: Partial<OpenOptions> = {}): Promise<ArtelFile> {
    const server = (link ?? (await this.link())).url;
    const file = await openFile({ server, file: this.id, key: ADMIN_KEY, ...options });
    const mirror = new Mirror(file);
    file.on("change", (change) => mirror.apply(change));
    this.mirrors.set(file, mirror);
    onTestFinished(() => {
      file.disconnect();
      return file.close();
    });
    return file;
  }

  async pair(): Promise<[ArtelFile, ArtelFile]> {
    return [await this.open(), await this.open()];
  }

  async addUser(name: string, role: Role): Promise<{ id: string; key: string }> {
    const { id } = await this.server.call<{ id: string }>("POST", "/users", {
      name,
      email: `${name}@example.com`,
    });
    const { key } = await this.server.call<{ key: string }>("POST", `/users/${id}/keys`, { name: "test" });
    await this.setRole(id, role);
    return { id, key };
  }

  setRole(user: string, role: Role | undefined): Promise<void> {
    return this.server.call(role ? "PUT" : "DELETE", `/files/${this.id}/members/${user}`, role && { role });
  }

  async objects(): Promise<ArtelObject[]> {
    return (await this.server.call<{ objects: ArtelObject[] }>("GET", `/files/${this.id}/document`)).objects;
  }

  /** Takes a checkpoint, as the server does when it stops. */
  checkpoint(): Promise<void> {
    return this.server.restart("SIGTERM");
  }

  /** True once the journal has lost its first entries: a client that is at the very start cannot catch up. */
  async isTrimmed(): Promise<boolean> {
    const http = new Http({ server: this.server.url, file: this.id, key: ADMIN_KEY });
    const ticket = await http.open(undefined, undefined);
    const hello = { version: WIRE_VERSION, token: ticket.token, mark: START, oldestUnsaved: 1 };
    const socket = new WebSocket(http.socketUrl(ticket));
    socket.on("open", () =>
      socket.send(ClientMessage.encode({ kind: { $case: "hello", value: hello } }).finish()),
    );
    for await (const [bytes] of on(socket, "message")) {
      const { kind } = ServerMessage.decode(bytes);
      if (kind?.$case !== "backlog") continue;
      socket.terminate();
      return kind.value.gone;
    }
    return false;
  }

  /** Waits until these clients have nothing unsaved and show what the server holds. */
  async settle(...files: ArtelFile[]): Promise<ArtelObject[]> {
    await Promise.all(files.map((file) => file.saved()));
    const objects = await this.objects();
    for (const file of files) {
      await expect.poll(() => objectsOf(file)).toEqual(objects);
      this.checkMirror(file);
    }
    return objects;
  }

  /** Fails unless the change events so far add up to what the file shows. */
  checkMirror(file: ArtelFile): void {
    this.mirrors.get(file)?.check();
  }

  /** As `settle`, and then for a fresh client of a server that was killed. */
  async agree(...files: ArtelFile[]): Promise<void> {
    const objects = await this.settle(...files);
    await this.server.restart();
    expect(await this.settle(await this.open())).toEqual(objects);
  }

  /** Runs `work` with both offline, then lets `first` reach the server before `second`. */
  async apart(first: ArtelFile, second: ArtelFile, work: () => void): Promise<void> {
    await this.settle(first, second);
    first.disconnect();
    second.disconnect();
    work();
    for (const file of [first, second]) {
      file.connect();
      await file.saved();
    }
    await this.settle(first, second);
  }
}

export function pageOf(file: ArtelFile): ObjectId {
  return (file.pages[0] as ArtelObject).id;
}

export function add(file: ArtelFile, props: PropsInput = {}, parent = pageOf(file)): ObjectId {
  let id = "";
  file.edit((tx) => {
    id = tx.create({ parent, props: { type: "frame", ...props } });
  });
  return id;
}

/** Where the object is on the canvas. */
export function spotOf(file: ArtelFile, id: ObjectId): [number, number] {
  const object = file.get(id);
  if (!object) return [0, 0];
  const [x, y] = spotOf(file, object.parent);
  return [x + Number(object.props.x ?? 0), y + Number(object.props.y ?? 0)];
}

/** What `read` gives after each change event. */
export function watch<T>(file: ArtelFile, read: () => T): T[] {
  const seen: T[] = [];
  file.on("change", () => seen.push(read()));
  return seen;
}

export function problemsOf(file: ArtelFile): string[] {
  return file.problems.map(({ code }) => code);
}
