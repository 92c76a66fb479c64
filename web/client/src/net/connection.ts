import { Reader } from "../document/reader.js";
import { ArtelError } from "../error.js";
import { ClientMessage, ServerMessage } from "../gen/artel/socket.js";
import { deferred, sleep, within } from "../time.js";
import { retry } from "./backoff.js";
import type { Http, Ticket } from "./http.js";
import { openSocket } from "./socket.js";
import { Watchdog } from "./watchdog.js";

const HANDSHAKE_MS = 10_000;

export interface ConnectionOwner {
  /** A ticket for the session. */
  authorize(session: number, signal: AbortSignal): Promise<Ticket>;
  /** True if asking for a ticket again cannot help. */
  isFinal(error: unknown): boolean;
  opened(token: string): void;
  received(message: ServerMessage): void;
  /** The link may be filled by what is being fetched. */
  isFetching(): boolean;
  failed(error: unknown): void;
}

/** One socket, with its token, its heartbeats and the uploads that end with it. */
export class Connection {
  private readonly controller = new AbortController();
  private readonly signal = this.controller.signal;
  private ticket: Ticket | undefined;
  private transmit: ((bytes: Uint8Array<ArrayBuffer>) => void) | undefined;
  private watchdog: Watchdog | undefined;
  private transfers = 0;

  constructor(
    readonly session: number,
    private readonly http: Http,
    private readonly owner: ConnectionOwner,
  ) {}

  /** `timeouts` counts the connections before this one that went silent. */
  start(ticket: Ticket | undefined, timeouts: number): void {
    this.attend(this.run(ticket, timeouts));
  }

  /** Nothing is heard of the connection after this. */
  end(): void {
    this.watchdog?.stop();
    this.controller.abort(new ArtelError("closed", "The connection has ended"));
  }

  send(message: ClientMessage): void {
    if (this.signal.aborted) return;
    const bytes = ClientMessage.encode(message).finish();
    this.watchdog?.sent(bytes.length);
    this.transmit?.(bytes);
  }

  /** Hands on the result of `work` if the connection is still there, and fails the connection with it. */
  attend<T>(work: Promise<T>, then?: (result: T) => void): void {
    work.then((result) => this.signal.aborted || then?.(result)).catch((error: unknown) => this.fail(error));
  }

  /** For saying hello again. */
  get token(): string {
    return this.ticket?.token ?? "";
  }

  /** Keeps trying while `again` says so. */
  upload(operations: Uint8Array, again: (error: unknown) => boolean): Promise<Uint8Array> {
    return retry(this.signal, () => this.transfer((signal) => this.http.upload(operations, signal)), again);
  }

  /** It ends with the connection, which is given more time to answer meanwhile. */
  transfer<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.transfers++;
    return work(this.signal).finally(() => this.transfers--);
  }

  private async run(given: Ticket | undefined, timeouts: number): Promise<void> {
    const { owner, signal } = this;
    const authorize = (): Promise<Ticket> => owner.authorize(this.session, signal);
    this.ticket = given ?? (await authorize());
    const opened = deferred<void>();
    this.transmit = await openSocket(this.http.socketUrl(this.ticket), signal, {
      opened: () => opened.resolve(),
      message: (bytes) => this.receive(bytes),
      closed: (error) => this.fail(error),
    });
    await within(HANDSHAKE_MS, signal, () => opened.promise);
    signal.throwIfAborted();
    const watched = {
      sendHeartbeat: () => this.send({ kind: { $case: "heartbeat", value: {} } }),
      isBusy: () => this.transfers > 0 || owner.isFetching(),
      dead: () => this.fail(new ArtelError("silent", "The server has stopped answering")),
    };
    this.watchdog = new Watchdog(watched, timeouts);
    owner.opened(this.ticket.token);

    for (;;) {
      await sleep((this.ticket.expiresIn * 1000) / 2, signal);
      this.ticket = await retry(signal, authorize, (error) => !owner.isFinal(error));
      this.send({ kind: { $case: "refresh", value: { token: this.ticket.token } } });
    }
  }

  private receive(bytes: Uint8Array): void {
    try {
      const message = ServerMessage.decode(new Reader(bytes));
      if (message.kind?.$case === "heartbeat") this.watchdog?.answered();
      else {
        this.watchdog?.heard();
        this.owner.received(message);
      }
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    if (this.signal.aborted) return;
    this.end();
    this.owner.failed(error);
  }
}
