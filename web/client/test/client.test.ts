// The state machine alone, fed by hand.

import { describe, expect, test, vi } from "vitest";
import { Document } from "../src/document/document.js";
import { writeId } from "../src/document/id.js";
import { toWrites } from "../src/document/value.js";
import { readProps, writeProps } from "../src/document/wire.js";
import type { Effect } from "../src/gen/artel/document.js";
import { type ClientMessage, type PresenceFrame, Welcome } from "../src/gen/artel/socket.js";
import { Entry, Manifest } from "../src/gen/artel/storage.js";
import { type Change, type PropsInput, ROOT, type Transaction } from "../src/index.js";
import { Client } from "../src/sync/client.js";
import { DEFAULT_CONFIG } from "../src/sync/config.js";
import { Replica } from "../src/sync/replica.js";
import type { View } from "../src/sync/view.js";
import { transact } from "../src/transaction.js";
import { Mirror, objectsOf, type Readable } from "./support/mirror.js";
import { Random } from "./support/random.js";

const [PAGE, BOX, OTHER] = ["1:1", "1:2", "1:3"];
const [OWN, COLLEAGUE] = [5, 6];
const NOTHING = new Uint8Array(0);

class Bench implements Readable {
  readonly client: Client;
  readonly view: View;
  private seq = 0;

  constructor() {
    const document = new Document();
    document.insert(PAGE, { parent: ROOT, position: "O" }, [["type", "page"]]);
    document.insert(BOX, { parent: PAGE, position: "O" }, [["x", 0]]);
    document.insert(OTHER, { parent: PAGE, position: "P" }, []);
    this.client = new Client(OWN, DEFAULT_CONFIG, new Replica(Manifest.decode(NOTHING), document));
    this.view = this.client.view as View;
    this.connect();
  }

  get: Readable["get"] = (id) => this.view.document.get(id)?.snapshot();
  children: Readable["children"] = (id) => this.view.children(id);

  connect(): void {
    this.client.connected(OWN, "token");
    const welcome = { ...Welcome.decode(NOTHING), inlineBytes: 1 << 18, presenceBytes: 100 };
    this.client.receive({ kind: { $case: "welcome", value: welcome } });
    this.sent(0);
  }

  edit(build: (tx: Transaction) => void): Change | undefined {
    this.client.edit((draft) => transact(draft, build, () => undefined));
    return this.view.takeChange(true);
  }

  entry(session: number, batch: number, ...effects: Effect[]): Change | undefined {
    const entries = [{ ...Entry.decode(NOTHING), seq: ++this.seq, session, batch, effects }];
    this.client.receive({
      kind: {
        $case: "frame",
        value: { lock: 0, entries, saved: this.seq, storageFailing: false, checkpoint: undefined },
      },
    });
    return this.view.takeChange(false);
  }

  presence(frame: Partial<PresenceFrame>): void {
    this.client.receive({
      kind: { $case: "presence", value: { peers: [], left: [], complete: false, ...frame } },
    });
  }

  sent(nowMs: number): NonNullable<ClientMessage["kind"]>[] {
    this.client.flush(nowMs);
    const messages = [];
    for (let output = this.client.poll(); output; output = this.client.poll()) {
      if (output.kind === "send" && output.message.kind) messages.push(output.message.kind);
    }
    return messages;
  }

  sentPresence(nowMs: number): unknown[] {
    return this.sent(nowMs).map(
      (kind) => kind.$case === "presence" && Object.fromEntries(readProps(kind.value.props)),
    );
  }
}

function update(id: string, props: PropsInput): Effect {
  const value = { place: undefined, props: writeProps(toWrites(props)) };
  return { partition: undefined, id: writeId(id), kind: { $case: "update", value } };
}

describe("the view", () => {
  test("replays the outbox for neither a colleague's property, an acknowledgement nor an undo", () => {
    const bench = new Bench();
    bench.edit((tx) => tx.set(BOX, { x: 1 }));
    bench.sent(0);
    bench.edit((tx) => tx.move(BOX, { parent: OTHER }));
    const replays = vi.spyOn(bench.client.outbox, "unsequenced");
    bench.edit((tx) => tx.delete(OTHER));
    bench.client.takeBack("undo");
    bench.view.takeChange(true);

    expect(bench.entry(COLLEAGUE, 1, update(PAGE, { name: "Cover" }))?.changed).toEqual([PAGE]);
    expect(bench.entry(OWN, 1, update(BOX, { x: 1 }))).toBeUndefined();
    expect(replays).not.toHaveBeenCalled();
  });

  test("never shows a colleague's value over a pending one, and shows it after", () => {
    const bench = new Bench();
    bench.edit((tx) => tx.set(BOX, { x: 1 }));
    bench.sent(0);
    bench.edit((tx) => tx.set(BOX, { y: 1 }));
    expect(bench.entry(COLLEAGUE, 1, update(BOX, { x: 2 }))).toBeUndefined();
    bench.entry(OWN, 1, update(BOX, { x: 1 }));
    bench.entry(COLLEAGUE, 2, update(BOX, { x: 3, y: 3 }));
    expect(bench.get(BOX)?.props).toEqual({ x: 3, y: 1 });
  });

  test("stays as it was when an entry does not fit, and asks for a checkpoint", () => {
    const bench = new Bench();
    expect(bench.entry(COLLEAGUE, 1, update(BOX, { x: 2 }), update("9:9", { x: 2 }))).toBeUndefined();
    expect(bench.client.poll()?.kind).toBe("reconnect");
    bench.client.connected(OWN, "token");
    expect(bench.sent(0)).toMatchObject([{ $case: "hello", value: { mark: undefined } }]);
  });

  test("does not mistake what objects inherit for a property", () => {
    const bench = new Bench();
    bench.edit((tx) => tx.set(BOX, { constructor: 1, toString: 2 }));
    bench.client.takeBack("undo");
    expect(bench.get(BOX)?.props).toEqual({ x: 0 });
  });
});

describe("edits", () => {
  test("go out at once, then at most every 50 ms, with a drag's sets made one", () => {
    const bench = new Bench();
    bench.edit((tx) => tx.set(BOX, { x: 1 }));
    expect(bench.sent(1000)).toHaveLength(1);
    for (let x = 2; x < 100; x++) bench.edit((tx) => tx.set(BOX, { x }));
    expect(bench.sent(1049)).toEqual([]);
    const list = [{ kind: { value: { value: Uint8Array.of(99) } } }];
    expect(bench.sent(1050)).toMatchObject([{ value: { batch: 2, body: { value: { list } } } }]);
  });

  // Undo moves a new component to the hidden page instead of destroying it, so these make none.
  test.each([1, 2, 3, 4, 5, 6])(
    "are undone and redone exactly, and leave no trace if they throw: seed %d",
    (seed) => {
      const [bench, random] = [new Bench(), new Random(seed)];
      const mirror = new Mirror(bench);
      const states = [objectsOf(bench)];
      const act = (tx: Transaction): void => random.act(bench, tx, ["frame", "style"]);
      const fail = (tx: Transaction): void => {
        act(tx);
        act(tx);
        tx.set(BOX, { x: Number.NaN });
      };
      const follow = (change: Change | undefined): void => {
        if (change) mirror.apply(change);
        mirror.check();
      };
      for (let step = 0; step < 150; step++) {
        follow(bench.edit((tx) => Array.from({ length: 1 + random.below(3) }, () => act(tx))));
        states.push(objectsOf(bench));
        if (step % 10 === 0) expect(() => bench.edit(fail)).toThrow(/NaN/);
        expect(bench.view.takeChange(true)).toBeUndefined();
      }
      for (const stack of ["undo", "redo"] as const) {
        for (const state of states.reverse().slice(1)) {
          bench.client.takeBack(stack);
          follow(bench.view.takeChange(true));
          expect(objectsOf(bench)).toEqual(state);
        }
      }
    },
  );
});

describe("presence", () => {
  const peer = (session: number): PresenceFrame["peers"][number] => ({
    session,
    user: { id: "u", name: "U" },
    props: [],
  });

  test("is not sent while alone, then whole, then as changed keys at 10 Hz, and whole after a reconnect", () => {
    const bench = new Bench();
    const set = (state: PropsInput): void => bench.client.presence.set(toWrites(state));
    bench.presence({ peers: [peer(OWN)], complete: true });
    set({ cursor: 1, page: PAGE });
    expect([bench.client.presence.others, bench.sentPresence(0)]).toEqual([[], []]);
    bench.presence({ peers: [peer(COLLEAGUE)] });
    expect(bench.sentPresence(0)).toEqual([{ cursor: 1, page: PAGE }]);
    set({ cursor: 2 });
    set({ cursor: 3 });
    expect([bench.sentPresence(99), bench.sentPresence(100)]).toEqual([[], [{ cursor: 3 }]]);
    bench.connect();
    bench.presence({ peers: [peer(COLLEAGUE)], complete: true });
    expect(bench.sentPresence(200)).toEqual([{ cursor: 3, page: PAGE }]);
  });

  test("of the others keeps its identity until it changes", () => {
    const bench = new Bench();
    bench.presence({ peers: [peer(COLLEAGUE)] });
    const { others } = bench.client.presence;
    bench.presence({ peers: [peer(OWN), peer(COLLEAGUE)], complete: true });
    expect(bench.client.presence.others).toBe(others);
    bench.presence({ left: [COLLEAGUE] });
    expect(bench.client.presence.others).toEqual([]);
  });
});
