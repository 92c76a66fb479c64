import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Server } from "./server";

/**
 * One person's network: a TCP relay to the server that can be cut. It also cuts off service workers and
 * open sockets, which the browser's own offline switch does not, and keeps its address across restarts.
 */
export class Link {
  readonly #sockets = new Set<Socket>();
  readonly #listener = createServer({ noDelay: true }, (socket) => this.#relay(socket));
  readonly #server: Server;
  #cut = false;

  private constructor(server: Server) {
    this.#server = server;
  }

  static async to(server: Server): Promise<Link> {
    const link = new Link(server);
    await once(link.#listener.listen(0, "127.0.0.1"), "listening");
    return link;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#listener.address() as AddressInfo).port}`;
  }

  cut(): void {
    this.#cut = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  heal(): void {
    this.#cut = false;
  }

  close(): void {
    this.cut();
    this.#listener.close();
  }

  #relay(browser: Socket): void {
    const { port } = this.#server;
    if (this.#cut || port === 0) {
      browser.destroy();
      return;
    }
    const server = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [browser, server],
      [server, browser],
    ] as const) {
      this.#sockets.add(from);
      from.on("close", () => this.#sockets.delete(from));
      from.on("error", () => to.destroy());
      from.pipe(to);
    }
  }
}
