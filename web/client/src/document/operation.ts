// Operations and effects as the rules use them, with ids as strings and values decoded.

import type { ObjectId, Value } from "../types.js";
import type { Write } from "./value.js";

export interface Place {
  readonly parent: ObjectId;
  readonly position: string;
}

export interface SetOperation {
  readonly kind: "set";
  readonly id: ObjectId;
  readonly key: string;
  readonly value: Value | undefined;
  /** Refused unless this is the object's parent. */
  readonly parent: ObjectId | undefined;
  /** Refused unless the property has this value. */
  readonly expect: { readonly value: Value | undefined } | undefined;
}

export interface CreateOperation extends Place {
  readonly kind: "create";
  readonly id: ObjectId;
  readonly props: readonly Write[];
  /** Where the object goes if its parent is gone. */
  readonly fallback: { readonly page: ObjectId; readonly x: number; readonly y: number } | undefined;
}

export interface MoveOperation extends Place {
  readonly kind: "move";
  readonly id: ObjectId;
  readonly props: readonly Write[];
  /** Refused unless this is the object's parent. */
  readonly from: ObjectId | undefined;
}

export interface DeleteOperation {
  readonly kind: "delete";
  readonly id: ObjectId;
  /** The descendants that the author saw. */
  readonly seen: readonly ObjectId[];
}

export type Operation = SetOperation | CreateOperation | MoveOperation | DeleteOperation;

export type Effect =
  | { kind: "update"; id: ObjectId; place: Place | undefined; props: readonly Write[] }
  | { kind: "insert"; id: ObjectId; place: Place; props: readonly Write[] }
  | { kind: "remove"; id: ObjectId };

export const COORDINATES = ["x", "y"] as const;

export function isCoordinate(key: string): boolean {
  return key === "x" || key === "y";
}

/** Of several writes to one key, the last stands. */
export function written(props: readonly Write[], key: string): Value | undefined {
  return props.findLast((write) => write[0] === key)?.[1];
}
