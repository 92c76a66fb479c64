import { encodeValue } from "../document/msgpack.js";
import { compareKeys, sameValue, type Write } from "../document/value.js";
import { readProps } from "../document/wire.js";
import type { PresenceFrame, PresenceUpdate } from "../gen/artel/socket.js";
import type { Peer, Props, Value } from "../types.js";

const UPDATE_INTERVAL_MS = 100;
const NO_BYTES = new Uint8Array(0);
const NOBODY: readonly Peer[] = Object.freeze([]);
const utf8 = new TextEncoder();

/** A client's own presence, and what it knows of the others'. */
export class Presence {
  /** The same array until something in it changes. */
  others = NOBODY;
  /** The largest state that the server takes. */
  mostBytes = Number.POSITIVE_INFINITY;
  private readonly own = new Map<string, Uint8Array>();
  private ownBytes = 0;
  /** Keys that the relay has not been told. */
  private changed = new Set<string>();
  /** Keys that the relay has a value for. */
  private readonly told = new Set<string>();
  private peers = new Map<number, Peer>();
  private nextUpdateAt = 0;

  /** Updates are held back until the state fits again. */
  get isTooLarge(): boolean {
    return this.ownBytes > this.mostBytes;
  }

  set(writes: readonly Write[]): void {
    for (const [key, value] of writes) {
      const bytes = encodeValue(value);
      this.ownBytes += sizeOf(key, bytes) - sizeOf(key, this.own.get(key) ?? NO_BYTES);
      if (value === undefined) this.own.delete(key);
      else this.own.set(key, bytes);
      if (value === undefined && !this.told.has(key)) this.changed.delete(key);
      else this.changed.add(key);
    }
  }

  receive(ownSession: number, frame: PresenceFrame): void {
    const known = this.peers;
    if (frame.complete) this.peers = new Map();
    for (const session of frame.left) this.peers.delete(session);
    for (const { session, user, props } of frame.peers) {
      const base = user
        ? { id: String(session), user: Object.freeze(user), state: {} }
        : this.peers.get(session);
      if (!base || session === ownSession) continue;
      const peer = { ...base, state: merged(base.state, readProps(props)) };
      const old = known.get(session);
      const same = old && old.user.name === peer.user.name && sameValue(old.state, peer.state);
      this.peers.set(session, same ? old : Object.freeze(peer));
    }
    const others = [...this.peers].sort(([a], [b]) => a - b).map(([, peer]) => peer);
    if (others.length !== this.others.length || others.some((peer, index) => peer !== this.others[index])) {
      this.others = others.length > 0 ? Object.freeze(others) : NOBODY;
    }
  }

  disconnected(): void {
    this.peers.clear();
    this.others = NOBODY;
    this.changed = new Set(this.own.keys());
    this.told.clear();
  }

  /** Nothing is due while nobody else is there. */
  dueAt(): number | undefined {
    return this.changed.size > 0 && this.peers.size > 0 && !this.isTooLarge ? this.nextUpdateAt : undefined;
  }

  takeUpdate(nowMs: number): PresenceUpdate | undefined {
    const due = this.dueAt();
    if (due === undefined || due > nowMs) return undefined;
    this.nextUpdateAt = nowMs + UPDATE_INTERVAL_MS;
    const keys = [...this.changed].sort(compareKeys);
    this.changed.clear();
    for (const key of keys) {
      if (this.own.has(key)) this.told.add(key);
      else this.told.delete(key);
    }
    return { props: keys.map((key) => ({ key, value: this.own.get(key) ?? NO_BYTES })) };
  }
}

function sizeOf(key: string, value: Uint8Array): number {
  return value.length === 0 ? 0 : utf8.encode(key).length + value.length;
}

function merged(state: Props, writes: readonly Write[]): Props {
  const next: Record<string, Value> = { ...state };
  for (const [key, value] of writes) {
    if (value === undefined) delete next[key];
    else next[key] = value;
  }
  return Object.freeze(next);
}
