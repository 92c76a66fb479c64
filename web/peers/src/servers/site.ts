import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import type { Page } from "../workload";
import type { Adapter, Listener, Message, Protocol } from "./adapter";

const HOST = "127.0.0.1";
const START_MS = 10_000;

export interface Client {
  protocol: Protocol<unknown>;
  bytes: number;
  acknowledged: number;
  isClosed: boolean;
  readFirstPage: (() => Iterable<object>) | undefined;
  send(messages: Message[]): void;
}

/** One server, with its folder and a free port on the loopback address. */
export class Site {
  port = 0;
  #process: ChildProcess | undefined;

  constructor(
    readonly adapter: Adapter,
    readonly folder: string,
  ) {
    process.on("exit", () => this.#process?.kill("SIGKILL"));
  }

  get pid(): number {
    return this.#process?.pid ?? 0;
  }

  get address(): string {
    return `${HOST}:${this.port}`;
  }

  async seed(count: number, pages: Page[]): Promise<string[]> {
    const files = await this.adapter.seed(this, count, pages);
    execFileSync("sync", ["-f", this.folder]);
    return files;
  }

  async start(): Promise<void> {
    const probe = createServer().listen(0, HOST);
    await once(probe, "listening");
    this.port = (probe.address() as AddressInfo).port;
    await once(probe.close(), "close");
    const { program, flags, env } = this.adapter.command(this);
    // Detached, or a scheduler that shares time by session would give server and load one share together.
    this.#process = spawn(program, flags, {
      detached: true,
      env: { PATH: process.env.PATH, NODE_ENV: "production", NODE_NO_WARNINGS: "1", ...env },
      stdio: ["ignore", "ignore", "inherit"],
    });
    for (const end = performance.now() + START_MS; performance.now() < end; ) {
      await sleep(50);
      const socket = connect(this.port, HOST);
      if (await once(socket, "connect").catch(() => false)) return void socket.destroy();
    }
    throw new Error(`${program} did not start`);
  }

  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    if (this.#process?.kill(signal)) await once(this.#process, "exit");
  }

  /** With no `moved`, the client only counts what it gets once the file is open. */
  async join(file: string, number: number, moved?: (x: number) => void): Promise<Client> {
    const protocol = await this.adapter.protocol(this, file, number);
    const options = { perMessageDeflate: false, skipUTF8Validation: true, maxPayload: 2 ** 30 };
    const socket = new WebSocket(`ws://${this.address}${protocol.path}`, options);
    const send = (messages: Message[]): void => {
      for (const message of messages) socket.send(message);
    };
    const client: Client = {
      protocol,
      send,
      bytes: 0,
      acknowledged: 0,
      isClosed: false,
      readFirstPage: undefined,
    };
    const opening = Promise.withResolvers<void>();
    let isOpen = false;
    const listener: Listener = {
      opened: (readFirstPage) => {
        isOpen = true;
        client.readFirstPage = readFirstPage;
        opening.resolve();
      },
      moved: (x) => isOpen && moved?.(x),
      acknowledged: () => client.acknowledged++,
    };
    socket.on("open", () => send(protocol.hello)).on("error", opening.reject);
    socket.on("close", () => Object.assign(client, { isClosed: true }));
    socket.on("message", (data: Buffer) => {
      client.bytes += data.length;
      if (moved || !isOpen) protocol.receive(data, listener);
    });
    await opening.promise;
    if (protocol.heartbeat) {
      const { message, everyMs } = protocol.heartbeat;
      setTimeout(() => setInterval(() => socket.send(message), everyMs), (number * 37) % everyMs);
    }
    return client;
  }
}
