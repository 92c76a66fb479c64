// The file in the address goes ahead of the rest of the app.

/** How long other work gives way to the file's first view. */
const HEAD_START_MS = 3000;

let asked: { url: string; body: string; response: Promise<Response> } | undefined;
let endHeadStart: (() => void) | undefined;
let headStart: Promise<void> = Promise.resolve();

export function addressedFile(): string | undefined {
  return /^\/files\/(\w+)$/.exec(location.pathname)?.[1];
}

export function addressedPage(): string | undefined {
  return new URLSearchParams(location.search).get("page") ?? undefined;
}

/** Makes the request with which the SDK will begin. */
export function askEarly(): void {
  const id = addressedFile();
  if (!id) return;
  const [url, body] = [
    `${location.origin}/api/v1/files/${id}/open`,
    JSON.stringify({ prefetch: addressedPage() ?? "" }),
  ];
  const response = fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });
  // Its failure is met by whoever takes it.
  response.catch(() => undefined);
  asked = { url, body, response };
  headStart = new Promise((resolve) => {
    endHeadStart = resolve;
    setTimeout(resolve, HEAD_START_MS);
  });
}

/** As `fetch`, but if the first request is the one that was made early, it is not made again. */
export function fetchOrTakeEarly(url: string, init: RequestInit): Promise<Response> {
  const early = asked;
  asked = undefined;
  if (early?.url !== url || early.body !== init.body) return fetch(url, init);
  return new Promise((resolve, reject) => {
    init.signal?.addEventListener("abort", () => reject(init.signal?.reason));
    early.response.then(resolve, reject);
  });
}

/** For work that would take the link or the main thread from the first view of the file in the address. */
export function afterFirstView(): Promise<void> {
  return headStart;
}

export function firstViewShown(): void {
  endHeadStart?.();
}
