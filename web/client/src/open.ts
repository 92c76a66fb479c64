import { Arrival, CACHED_WAIT_MS, OPEN_ATTEMPTS } from "./arrival.js";
import { readOperation } from "./document/wire.js";
import { ArtelError, isDenial, messageOf } from "./error.js";
import { exportOperations } from "./export.js";
import { OpenFile } from "./file.js";
import { Operations } from "./gen/artel/document.js";
import { Manifest } from "./gen/artel/storage.js";
import { fromHex } from "./hex.js";
import { Access } from "./net/access.js";
import { retry } from "./net/backoff.js";
import { Blobs } from "./net/blobs.js";
import { Http, type Profile, type Ticket } from "./net/http.js";
import { Loader } from "./net/loader.js";
import { Cache, type Cached } from "./offline/cache.js";
import { below, Database } from "./offline/database.js";
import type { Storage } from "./offline/keeper.js";
import { Client } from "./sync/client.js";
import { DEFAULT_CONFIG } from "./sync/config.js";
import { Replica } from "./sync/replica.js";
import { abortable, within } from "./time.js";
import type { ArtelFile, OpenOptions, Props } from "./types.js";

/** The range from which the server draws sessions too. */
const SESSIONS = { first: 2 ** 24, last: 2 ** 32 - 2 };

/**
 * Resolves when the first page is usable. `P` and `S` type the application's own properties and presence.
 * They are a promise to the compiler: what others have written is not checked against them.
 */
export function openFile<P extends object = Props, S extends object = Props>(
  options: OpenOptions,
): Promise<ArtelFile<P, S>>;
export async function openFile(options: OpenOptions): Promise<unknown> {
  const { signal } = options;
  const http = new Http(options);
  const isVersion = options.version !== undefined;
  const offline = options.offline ?? ("document" in globalThis || "WorkerGlobalScope" in globalThis);
  const wanted = offline && !isVersion ? findStorage(http.fileUrl) : undefined;
  const storage = typeof wanted === "object" ? wanted : undefined;
  const loader = new Loader(storage?.cache.shelf, options.decompress);
  const lifetime = new AbortController();
  let file: OpenFile | undefined;
  try {
    const reading = storage?.cache.load(loader).catch(() => undefined);
    const ticket = await firstTicket(http, reading, signal);
    const cached = await reading;
    const session = ticket?.session ?? drawSession();
    const access = new Access(http, session, (ticket ?? cached?.profile) as Profile, ticket);
    const blobs = new Blobs(http, access, lifetime.signal);
    loader.blobs = blobs;
    const replica = isVersion ? await abortable(loadVersion(loader, ticket), signal) : cached?.replica;
    const client = new Client(session, DEFAULT_CONFIG, replica);
    const parts = {
      id: options.file,
      isVersion,
      lifetime,
      client,
      http,
      access,
      loader,
      blobs,
      storage: wanted,
    };
    const arrival = new Arrival(client, cached !== undefined);
    const opened = new OpenFile(parts, () => arrival.check(opened));
    file = opened;
    await file.keeper?.start(cached);
    if (isVersion) file.link.startWithoutSocket();
    else file.link.start(ticket);
    const prefetched = !cached && ticket?.prefetch ? [loader.prefetch(ticket.prefetch)] : [];
    // The loader holds blobs weakly, so they are held here until the page has taken them.
    await abortable(arrival.wait(file, options.page, signal), signal).finally(() => void prefetched.pop());
    return file;
  } catch (error) {
    if (storage && isDenial(error)) await afterDenial(error, storage, http, signal).catch(() => undefined);
    await file?.close();
    lifetime.abort(error);
    storage?.database.close();
    if (error instanceof ArtelError || signal?.aborted) throw error;
    throw new ArtelError("unreachable", `The file cannot be opened: ${messageOf(error)}`, { cause: error });
  }
}

async function loadVersion(loader: Loader, ticket: Ticket | undefined): Promise<Replica> {
  const manifest = Manifest.decode(fromHex(ticket?.manifest ?? ""));
  return new Replica(manifest, await loader.pages(manifest));
}

/** A string says why there is none. */
function findStorage(file: string): Storage | string {
  if (!globalThis.navigator?.locks) {
    return "Unsaved edits will not survive closing this tab: the page has no Web Locks, which need HTTPS";
  }
  const database = new Database();
  return { file, database, cache: new Cache(database, file) };
}

/** `undefined` if the server does not answer and the cached file will do. */
async function firstTicket(
  http: Http,
  reading: Promise<Cached | undefined> | undefined,
  signal: AbortSignal | undefined,
): Promise<Ticket | undefined> {
  const controller = new AbortController();
  const first = http.open(undefined, controller.signal);
  first.catch(() => undefined);
  try {
    if (await abortable(Promise.resolve(reading), signal)) {
      return await within(CACHED_WAIT_MS, signal, () => first).catch((error: unknown) => {
        if (isDenial(error) || signal?.aborted) throw error;
        return undefined;
      });
    }
    let attempts = 0;
    const attempt = (): Promise<Ticket> =>
      attempts++ ? http.open(undefined, signal) : abortable(first, signal);
    return await retry(signal, attempt, (error, failures) => failures < OPEN_ATTEMPTS && !isDenial(error));
  } finally {
    controller.abort();
  }
}

/** Drops the cached file, and hands the user's own unsaved edits to the caller. */
async function afterDenial(
  error: ArtelError,
  { file, database, cache }: Storage,
  http: Http,
  signal: AbortSignal | undefined,
): Promise<void> {
  await cache.forget();
  const db = await database.get();
  if (error.status === 401 || (await db.count("outbox", below(file))) === 0) return;
  const records = await db.getAll("outbox", below(file, (await http.me(signal)).id));
  records.sort((a, b) => a.order - b.order);
  const operations = records.flatMap((record) =>
    Operations.decode(record.operations).list.map(readOperation),
  );
  if (operations.length > 0) error.unsaved = exportOperations(operations);
}

function drawSession(): number {
  for (;;) {
    const [session = 0] = crypto.getRandomValues(new Uint32Array(1));
    if (session >= SESSIONS.first && session <= SESSIONS.last) return session;
  }
}
