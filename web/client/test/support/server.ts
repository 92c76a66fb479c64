import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { binary } from "./binaries.js";

export const ADMIN_KEY = "the-administrators-key-for-the-sdk-tests";

/** The real binary, on a folder of its own. */
export class Server {
  readonly data = mkdtempSync(join(tmpdir(), "artel-sdk-"));
  url = "";
  private process: ChildProcess | undefined;

  constructor(private readonly flags: readonly string[]) {}

  get port(): number {
    return Number(new URL(this.url).port);
  }

  async start(): Promise<void> {
    const options = ["serve", "--data", this.data, "--listen", "127.0.0.1:0", ...this.flags];
    const child = spawn(binary("artel"), options, { env: { ...process.env, ARTEL_ADMIN_KEY: ADMIN_KEY } });
    this.process = child;
    let log = "";
    child.stderr.on("data", (data: Buffer) => {
      log = (log + data).slice(-4000);
    });
    this.url = await new Promise((resolve, reject) => {
      child.on("close", () => reject(new Error(`the server did not start: ${log}`)));
      createInterface({ input: child.stdout }).on("line", (line) => {
        const url = /listening on (\S+)/.exec(line)?.[1];
        if (url) resolve(url);
      });
    });
  }

  async stop(signal: "SIGKILL" | "SIGTERM" = "SIGKILL"): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (child?.exitCode === null && child.kill(signal)) await once(child, "exit");
  }

  async restart(signal?: "SIGKILL" | "SIGTERM"): Promise<void> {
    await this.stop(signal);
    await this.start();
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.data, { recursive: true, force: true });
  }

  /** As the administrator. */
  async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    const headers = { authorization: `Bearer ${ADMIN_KEY}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }
}
