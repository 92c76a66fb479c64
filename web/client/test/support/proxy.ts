import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

interface Pair {
  readonly near: Socket;
  readonly far: Socket;
  /** Silenced directions stay so: a stream cannot go on after a gap. */
  readonly lost: Set<Direction>;
}

type Direction = "up" | "down";

/** A TCP proxy on loopback, for one client's link. */
export class Link {
  /** The first line of each HTTP request. */
  readonly requests: string[] = [];
  /** Each way. */
  delayMs = 0;
  /** Answers a request in the server's stead, with this status. */
  intercept: (request: string) => number | undefined = () => undefined;
  private unplugged = false;
  private silent: readonly Direction[] = [];
  private readonly pairs = new Set<Pair>();
  private readonly listener = createServer((near) => this.accept(near));

  /** `port` is asked for each connection, since a server comes back on another. */
  constructor(private readonly port: () => number) {}

  async listen(): Promise<this> {
    await once(this.listener.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
  }

  count(pattern: RegExp): number {
    return this.requests.filter((request) => pattern.test(request)).length;
  }

  /** Drops what is sent, with the connections left open. */
  silence(...directions: Direction[]): void {
    this.silent = directions;
  }

  /** Breaks all connections, and refuses new ones. */
  unplug(): void {
    this.unplugged = true;
    this.cut();
  }

  heal(): void {
    this.unplugged = false;
    this.silent = [];
  }

  cut(): void {
    for (const { near, far } of this.pairs) for (const socket of [near, far]) socket.destroy();
  }

  /** Only the client learns that its connections are gone. Returns the function that tells the server. */
  cutNearSide(): () => void {
    const pairs = [...this.pairs];
    for (const { near, lost } of pairs) {
      lost.add("up");
      near.destroy();
    }
    return () => {
      for (const { far } of pairs) far.destroy();
    };
  }

  close(): void {
    this.unplug();
    this.listener.close();
  }

  private accept(near: Socket): void {
    if (this.unplugged) {
      near.destroy();
      return;
    }
    const far = connect(this.port(), "127.0.0.1");
    const pair: Pair = { near, far, lost: new Set() };
    this.pairs.add(pair);
    this.forward(pair, "up", near, far);
    this.forward(pair, "down", far, near);
  }

  private forward({ lost }: Pair, direction: Direction, from: Socket, to: Socket): void {
    let last: Promise<unknown> = Promise.resolve();
    const pass = (action: () => void): void => {
      if (this.silent.includes(direction)) lost.add(direction);
      if (lost.has(direction)) return;
      const due = this.delayMs > 0 && new Promise((resolve) => setTimeout(resolve, this.delayMs));
      last = Promise.all([last, due]).then(action);
    };
    from.setNoDelay(true);
    from.on("error", () => undefined);
    from.on("close", () => pass(() => to.end()));
    from.on("data", (data) => {
      const request =
        direction === "up" && /^([A-Z]+ \/\S*) HTTP/.exec(data.toString("latin1", 0, 2000))?.[1];
      if (request) this.requests.push(request);
      const status = request && this.intercept(request);
      if (!status) pass(() => to.write(data));
      else {
        from.end(`HTTP/1.1 ${status} Intercepted\r\ncontent-length: 0\r\nconnection: close\r\n\r\n`);
        to.destroy();
      }
    });
  }
}
