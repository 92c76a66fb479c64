// Holds the state machine to the Rust client: the same view and the same outputs after every input.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { Operations } from "../src/gen/artel/document.js";
import { ClientMessage, ServerMessage } from "../src/gen/artel/socket.js";
import { Entry, type Manifest } from "../src/gen/artel/storage.js";
import { fromHex, toHex } from "../src/hex.js";
import type { ArtelObject, PropsInput, Transaction } from "../src/index.js";
import { refusalsOf } from "../src/sync/batch.js";
import { Client, type Output } from "../src/sync/client.js";
import { type ClientConfig, DEFAULT_CONFIG } from "../src/sync/config.js";
import { readBatch } from "../src/sync/outbox.js";
import { transact } from "../src/transaction.js";
import { binary } from "./support/binaries.js";
import { Mirror, objectsOf, type Readable } from "./support/mirror.js";
import { type CachedReplica, Storage } from "./support/storage.js";

const FIRST_SEED = process.env.ARTEL_TRACE_SEED ?? "0";
const SEEDS = Number(process.env.ARTEL_TRACE_SEEDS ?? 10);

type Action =
  | { op: "create"; parent: string; props: PropsInput; index: number | null }
  | { op: "set"; id: string; props: PropsInput }
  | { op: "unset"; id: string; keys: string[] }
  | { op: "move"; id: string; parent: string; props: PropsInput; index: number | null }
  | { op: "delete"; id: string };

type Input =
  | { do: "adopt"; batches: { session: number; number: number; operations: string }[] }
  | { do: "connected"; session: number; token: string }
  | { do: "disconnected" | "undo" | "redo" }
  | { do: "receive"; message: string }
  | { do: "checkpointLoaded" }
  | { do: "wantPage"; page: string }
  | { do: "pageLoaded"; page: string; checkpoint: number; read: boolean }
  | { do: "entryLoaded"; entry: string }
  | { do: "uploaded"; session: number; batch: number; hash: string | null }
  | { do: "edit"; actions: Action[] }
  | { do: "gesture"; open: boolean }
  | { do: "flush"; now: number };

interface Outcome {
  client: number;
  out: Record<string, unknown>[];
  online: boolean;
  unsaved: number;
  view: Record<string, ArtelObject | null>;
}

type Line =
  | { do: "seed"; seed: number }
  | { do: "blobs"; blobs: Record<string, string> }
  | { do: "start"; client: number; config: ClientConfig; cached: CachedReplica | null }
  | (Input & Outcome);

function act(tx: Transaction, action: Action): void {
  if (action.op === "create") tx.create({ ...action, index: action.index ?? undefined });
  else if (action.op === "set") tx.set(action.id, action.props);
  else if (action.op === "unset") tx.unset(action.id, ...action.keys);
  else if (action.op === "move") tx.move(action.id, { ...action, index: action.index ?? undefined });
  else tx.delete(action.id);
}

/** The checkpoints that loads were asked for at: the latest reload's, and any by seq. */
interface Asked {
  reload?: Manifest;
  readonly bySeq: Map<number, Manifest>;
}

function feed(client: Client, input: Input, storage: Storage, asked: Asked): unknown {
  switch (input.do) {
    case "adopt":
      return client.adopt(
        input.batches.map((batch) =>
          readBatch({ ...batch, edits: 1, operations: fromHex(batch.operations) }),
        ),
      );
    case "connected":
      return client.connected(input.session, input.token);
    case "disconnected":
      return client.disconnected();
    case "receive":
      return client.receive(ServerMessage.decode(fromHex(input.message)));
    case "checkpointLoaded":
      return client.checkpointLoaded(storage.pages(asked.reload as Manifest));
    case "wantPage":
      return client.wantPage(input.page);
    case "pageLoaded": {
      const content = input.read
        ? storage.page(asked.bySeq.get(input.checkpoint) as Manifest, input.page)
        : undefined;
      return client.pageLoaded(input.page, input.checkpoint, content);
    }
    case "entryLoaded":
      return client.entryLoaded(Entry.decode(fromHex(input.entry)));
    case "uploaded": {
      const batch = client.outbox.find(input.session, input.batch);
      return batch && client.sender.uploaded(batch, input.hash === null ? undefined : fromHex(input.hash));
    }
    case "edit":
      return client.edit((draft) =>
        transact(
          draft,
          (tx) => input.actions.map((action) => act(tx, action)),
          () => undefined,
        ),
      );
    case "gesture":
      return client.history.gesture(input.open);
    case "undo":
    case "redo":
      return client.takeBack(input.do);
    case "flush":
      return client.flush(input.now);
    default:
      throw new Error(`an unknown input: ${JSON.stringify(input)}`);
  }
}

/** As the trace writes it. */
function describe(output: Output): Record<string, unknown> {
  const { kind } = output;
  if (kind === "send") return { kind, message: toHex(ClientMessage.encode(output.message).finish()) };
  if (kind === "load-checkpoint") return { kind: "loadCheckpoint" };
  if (kind === "load-page")
    return { kind: "loadPage", page: output.page, checkpoint: output.manifest.mark?.seq ?? 0 };
  if (kind === "load-entry") return { kind: "loadEntry", hash: toHex(output.hash) };
  if (kind !== "upload" && kind !== "saved") return { kind };
  const batch = { kind, session: output.batch.session, batch: output.batch.number };
  if (kind === "upload") return { ...batch, operations: toHex(output.operations) };
  return { ...batch, refused: refusalsOf(output.batch.sent()).map(({ id, reason }) => ({ id, reason })) };
}

/** Two encoders may order one message's fields differently. */
function decoded(output: Record<string, unknown>): unknown {
  const { message, operations } = output;
  if (typeof message === "string") return ClientMessage.decode(fromHex(message));
  return typeof operations === "string"
    ? { ...output, operations: Operations.decode(fromHex(operations)) }
    : output;
}

class Replay {
  private readonly expected = new Map<string, ArtelObject>();
  private readonly asked: Asked = { bySeq: new Map() };
  private mirror: Mirror | undefined;
  /** What an application sees, the library included. */
  private readonly file: Readable = {
    get: (id) => this.client.view?.get(id)?.snapshot(),
    children: (id) => this.client.view?.children(id) ?? [],
  };
  /** What the Rust client has. */
  private readonly editable: Readable = {
    get: (id) => this.client.view?.document.get(id)?.snapshot(),
    children: (id) => this.client.view?.document.children(id) ?? [],
  };
  private steps = 0;

  constructor(
    private readonly client: Client,
    private readonly storage: Storage,
    private readonly seen: Set<string>,
  ) {}

  step(line: Input & Outcome): void {
    const { client, expected, asked } = this;
    feed(client, line, this.storage, asked);
    const outputs: Output[] = [];
    for (let output = client.poll(); output; output = client.poll()) {
      if (output.kind === "load-checkpoint") asked.reload = output.manifest;
      if (output.kind === "load-page") asked.bySeq.set(output.manifest.mark?.seq ?? 0, output.manifest);
      outputs.push(output);
    }
    assert.deepEqual(outputs.map(describe).map(decoded), line.out.map(decoded));
    assert.deepEqual([client.isOnline, client.outbox.batches.length], [line.online, line.unsaved]);
    if (line.do === "flush" && ++this.steps % 4 === 0) this.checkLibrary();

    const change = client.view?.takeChange(false);
    if (change) this.mirror?.apply(change);
    if (client.view) this.mirror ??= new Mirror(this.file, change?.created);
    if (change || line.do !== "flush") this.mirror?.check();

    for (const [id, object] of Object.entries(line.view)) {
      if (object) expected.set(id, object);
      else expected.delete(id);
    }
    if (change || Object.keys(line.view).length > 0) {
      assert.deepEqual(new Map(objectsOf(this.editable).map((object) => [object.id, object])), expected);
    }
  }

  /** The Rust client has no library, so this holds it to the same replica with every page loaded. */
  private checkLibrary(): void {
    const { shown } = this.client;
    if (!shown || shown.confirmed.document.absent.size === 0 || !this.mirror) return;
    const whole = this.storage.absentPages(shown.confirmed);
    const definitions = [...whole.ids()].filter((id) =>
      /component|style/.test(`${whole.get(id)?.props.type}`),
    );
    const wanted = definitions.filter((id) => Number(id.split(":")[1]) % 3 === 0);
    shown.library.want(wanted);
    this.storage.build(shown.library);
    const held = shown.library.definitions();
    for (const id of wanted) assert(held.includes(id), `${id} is not in the library`);
    const subtree = (tree: Readable, id: string): unknown => [tree.get(id), objectsOf(tree, id)];
    const truth: Readable = { get: (id) => whole.get(id)?.snapshot(), children: (id) => whole.children(id) };
    // An undo may bring back an id that an absent page has. The view's own object then counts.
    const isUntouched = (top: string): boolean =>
      ![top, ...whole.descendants(top)].some((id) => shown.view.document.get(id));
    for (const id of held.filter(isUntouched)) {
      assert.deepEqual(subtree(this.file, id), subtree(truth, id));
      this.seen.add("library");
    }
  }
}

test("the simulator's traces give the same views and the same batches", {
  timeout: SEEDS * 20_000,
}, async () => {
  const options = ["--trace", "--seed", FIRST_SEED, "--seeds", String(SEEDS)];
  const simulator = spawn(binary("artel-sim"), options, { stdio: ["ignore", "pipe", "inherit"] });
  const exit = once(simulator, "exit");
  onTestFinished(() => void simulator.kill());

  const replays = new Map<number, Replay>();
  const seen = new Set<string>();
  let storage = new Storage({});
  let [seed, step] = [0, 0];
  for await (const text of createInterface({ input: simulator.stdout })) {
    const line = JSON.parse(text) as Line;
    step++;
    if (line.do === "seed") {
      [seed, step] = [line.seed, 0];
      replays.clear();
    } else if (line.do === "blobs") {
      storage = new Storage(line.blobs);
    } else if (line.do === "start") {
      const cached = line.cached ? storage.replica(line.cached) : undefined;
      const client = new Client(line.client, { ...DEFAULT_CONFIG, ...line.config, wholeBytes: 0 }, cached);
      replays.set(line.client, new Replay(client, storage, seen));
    } else {
      try {
        (replays.get(line.client) as Replay).step(line);
      } catch (cause) {
        throw new Error(`seed ${seed}, line ${step}: ${text.slice(0, 2000)}`, { cause });
      }
      seen.add(line.do);
    }
  }
  expect(await exit).toEqual([0, null]);
  expect([...seen]).toEqual(
    expect.arrayContaining([
      "adopt",
      "edit",
      "undo",
      "redo",
      "uploaded",
      "entryLoaded",
      "pageLoaded",
      "library",
    ]),
  );
});
