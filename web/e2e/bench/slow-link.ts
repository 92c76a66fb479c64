import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const BYTES_PER_MS = 50e6 / 8 / 1000;
const ONE_WAY_MS = 20;
/** A connection may book the wire this far ahead. More would let it starve the others. */
const BOOKED_MS = 15;
const PIECE = 16 << 10;

/** A TCP relay of 50 Mbit/s each way, shared by all its connections, with round trips of 40 ms. */
export class SlowLink {
  readonly #sockets = new Set<Socket>();
  readonly #listener = createServer({ noDelay: true });

  static async to(server: { port: number }): Promise<SlowLink> {
    const link = new SlowLink();
    const [up, down] = [{ freeAt: 0 }, { freeAt: 0 }];
    link.#listener.on("connection", (browser) => {
      const upstream = connect({ port: server.port, host: "127.0.0.1", noDelay: true });
      for (const socket of [browser, upstream]) link.#sockets.add(socket.on("error", () => undefined));
      // The handshake takes a round trip.
      void sleep(2 * ONE_WAY_MS).then(() => carry(browser, upstream, up));
      void carry(upstream, browser, down);
    });
    await once(link.#listener.listen(0, "127.0.0.1"), "listening");
    return link;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#listener.address() as AddressInfo).port}`;
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#listener.close();
  }
}

async function carry(from: Socket, to: Socket, wire: { freeAt: number }): Promise<void> {
  let delivered = Promise.resolve();
  try {
    for await (const bytes of from as AsyncIterable<Buffer>) {
      for (let at = 0; at < bytes.length; at += PIECE) {
        const piece = bytes.subarray(at, at + PIECE);
        wire.freeAt = Math.max(wire.freeAt, performance.now()) + piece.length / BYTES_PER_MS;
        const sentAt = wire.freeAt;
        delivered = delivered.then(() => until(sentAt + ONE_WAY_MS)).then(() => void to.write(piece));
        await until(sentAt - BOOKED_MS);
      }
    }
  } catch {
    // A reset ends the connection like any close.
  }
  await delivered;
  to.end();
}

async function until(time: number): Promise<void> {
  if (time > performance.now()) await sleep(time - performance.now());
}
