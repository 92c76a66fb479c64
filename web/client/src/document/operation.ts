// Operations and effects as the rules use them, with ids as strings and values decoded.

import type { ObjectId, Value } from "../types.js";
import type { Write } from "./value.js";

export interface Place {
  readonly parent: ObjectId;
  readonly position: string;
}

/** With an empty position, because the siblings are not known, the owner goes by `index`. */
export interface WantedPlace extends Place {
  readonly index?: number | undefined;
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

export interface CreateOperation extends WantedPlace {
  readonly kind: "create";
  readonly id: ObjectId;
  readonly props: readonly Write[];
  /** Where the object goes if its parent is gone. */
  readonly fallback: { readonly page: ObjectId; readonly x: number; readonly y: number } | undefined;
}

export interface MoveOperation extends WantedPlace {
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
  /** The object is a page that is still being loaded, and `seen` is to be filled in. */
  readonly incomplete: boolean;
}

export type Operation = SetOperation | CreateOperation | MoveOperation | DeleteOperation;

export type Effect = {
  readonly id: ObjectId;
  /** The partition: a page's shared part or its body, or with no page, the pages themselves. */
  readonly page: ObjectId | undefined;
  readonly shared: boolean;
  readonly props: readonly Write[];
} & (
  | { readonly kind: "update"; readonly place: Place | undefined }
  | { readonly kind: "insert"; readonly place: Place }
  | { readonly kind: "remove"; readonly place: undefined }
);

export function isIncomplete(operation: Operation): operation is DeleteOperation {
  return operation.kind === "delete" && operation.incomplete;
}

export const COORDINATES = ["x", "y"] as const;

export function isCoordinate(key: string): boolean {
  return key === "x" || key === "y";
}

/** Of several writes to one key, the last stands. */
export function written(props: readonly Write[], key: string): Value | undefined {
  return props.findLast((write) => write[0] === key)?.[1];
}
