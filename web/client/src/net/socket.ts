import { ArtelError } from "../error.js";

/** Node 22 has a WebSocket too, but it cannot be cut off, so a dead one would keep the process alive. */
const IS_NODE = globalThis.process?.versions?.node !== undefined && !("document" in globalThis);

export interface SocketEvents {
  opened(): void;
  message(bytes: Uint8Array): void;
  closed(error: ArtelError): void;
}

/** Returns the function that sends. The socket is closed, and falls silent, when `signal` aborts. */
export async function openSocket(
  url: string,
  signal: AbortSignal,
  events: SocketEvents,
): Promise<(bytes: Uint8Array<ArrayBuffer>) => void> {
  const ws = IS_NODE ? await import("ws") : undefined;
  signal.throwIfAborted();
  const message = (bytes: Uint8Array): void => {
    if (!signal.aborted) events.message(bytes);
  };
  const closed = (): void =>
    events.closed(new ArtelError("unreachable", `The connection to ${url} was lost`));

  if (ws) {
    const socket = new ws.WebSocket(url, { perMessageDeflate: false });
    socket.on("open", events.opened).on("error", closed).on("close", closed);
    socket.on("message", (data: Buffer) =>
      message(new Uint8Array(data.buffer, data.byteOffset, data.length)),
    );
    signal.addEventListener("abort", () => socket.terminate());
    return (bytes) => socket.send(bytes);
  }

  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", events.opened, { signal });
  socket.addEventListener("close", closed, { signal });
  socket.addEventListener("message", (event: MessageEvent<ArrayBuffer>) =>
    message(new Uint8Array(event.data)),
  );
  signal.addEventListener("abort", () => socket.close(1000));
  return (bytes) => socket.send(bytes);
}
