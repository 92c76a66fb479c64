import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { ArtelObject } from "@artel/client";
import { REPOSITORY } from "./paths";

const BINARY = process.env.ARTEL_BIN ?? join(REPOSITORY, "target/debug/artel");

/** The real binary, on a temporary folder and a free port of the loopback address. */
export class Server {
  readonly key: string = randomBytes(24).toString("hex");
  /** Changes with each start. */
  port = 0;
  /** The path that signs the first user in. */
  signIn = "";
  /** The end of what it has written to standard error. */
  log = "";
  readonly #data: string;
  readonly #flags: readonly string[];
  #process: ChildProcess | undefined;

  private constructor(data: string, flags: readonly string[]) {
    this.#data = data;
    this.#flags = flags;
  }

  static async create(flags: readonly string[] = [], data?: string): Promise<Server> {
    const server = new Server(data ?? (await mkdtemp(join(tmpdir(), "artel-e2e-"))), flags);
    await server.start();
    return server;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const child = spawn(BINARY, ["serve", "--data", this.#data, "--listen", "127.0.0.1:0", ...this.#flags], {
      // Nothing else is passed on, so that the developer's own ARTEL_* settings cannot reach it.
      env: { ARTEL_ADMIN_KEY: this.key },
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.#process = child;

    child.stderr.on("data", (chunk: Buffer) => {
      this.log = (this.log + chunk).slice(-4000);
    });
    const first = this.signIn === "";
    await new Promise<void>((resolve, reject) => {
      child.on("error", (cause) =>
        reject(new Error(`Cannot run ${BINARY}. Build it, or set ARTEL_BIN.`, { cause })),
      );
      child.on("close", () => reject(new Error(`The server stopped:\n${this.log}`)));
      createInterface(child.stdout).on("line", (line) => {
        const port = /listening on http:.*:(\d+)/.exec(line)?.[1];
        const signIn = /^Sign in: .*(\/sign-in\S+)/.exec(line)?.[1];
        if (port) this.port = Number(port);
        if (signIn) this.signIn = signIn;
        if (first ? signIn : port) resolve();
      });
    });
  }

  async kill(): Promise<void> {
    const child = this.#process;
    this.port = 0;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async close(): Promise<void> {
    await this.kill();
    await rm(this.#data, { recursive: true, force: true });
  }

  /** Calls the API as the administrator. Bytes are sent as they are, anything else as JSON. */
  async api<T>(method: string, path: string, body?: object): Promise<T> {
    const raw = body instanceof Uint8Array;
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: {
        authorization: `Bearer ${this.key}`,
        ...(body && { "content-type": raw ? "application/octet-stream" : "application/json" }),
      },
      body: raw ? new Uint8Array(body) : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return JSON.parse(text || "null");
  }

  async createFile(name = "Untitled"): Promise<string> {
    return (await this.api<{ id: string }>("POST", "/files", { name })).id;
  }

  async objects(file: string): Promise<ArtelObject[]> {
    return (await this.api<{ objects: ArtelObject[] }>("GET", `/files/${file}/document`)).objects;
  }

  async counter(name: string): Promise<number> {
    const response = await fetch(`${this.url}/metrics`, { headers: { authorization: `Bearer ${this.key}` } });
    const value = new RegExp(`^\\w*${name}_total (\\d+)`, "m").exec(await response.text())?.[1];
    if (value === undefined) throw new Error(`The server has no counter ${name}`);
    return Number(value);
  }
}
