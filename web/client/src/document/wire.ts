// Translates between the generated messages and the forms that the rules use.

import { damaged } from "../error.js";
import type * as wire from "../gen/artel/document.js";
import type { ObjectId } from "../types.js";
import { readId, writeId } from "./id.js";
import { decodeValue, encodeValue } from "./msgpack.js";
import type { Effect, Operation, Place, WantedPlace } from "./operation.js";
import { isPosition } from "./position.js";
import { FORBIDDEN_KEY, type Write } from "./value.js";

export function readProps(props: readonly wire.Property[]): Write[] {
  return props.map(({ key, value }) => {
    if (key === FORBIDDEN_KEY) throw damaged("a property has a forbidden key");
    return [key, decodeValue(value)];
  });
}

export function writeProps(props: readonly Write[]): wire.Property[] {
  return props.map(([key, value]) => ({ key, value: encodeValue(value) }));
}

export function readEffect({ id: wireId, kind, partition }: wire.Effect): Effect {
  const id = readId(wireId);
  const page = partition && readId(partition.page);
  const shared = partition?.shared ?? false;
  switch (kind?.$case) {
    case "update": {
      const { place, props } = kind.value;
      return { kind: "update", id, page, shared, place: place && readPlace(place), props: readProps(props) };
    }
    case "insert": {
      const { place, props } = kind.value;
      return { kind: "insert", id, page, shared, place: readPlace(place), props: readProps(props) };
    }
    case "remove":
      return { kind: "remove", id, page, shared, place: undefined, props: [] };
    default:
      throw damaged(`an effect on object ${id} is of an unknown kind`);
  }
}

export function readOperation({ id: wireId, kind }: wire.Operation): Operation {
  const id = readId(wireId);
  switch (kind?.$case) {
    case "set": {
      const { key, value, parent, expect } = kind.value;
      const guards = { parent: parent && readId(parent), expect: expect && { value: decodeValue(expect) } };
      return { kind: "set", id, key, value: decodeValue(value), ...guards };
    }
    case "create": {
      const { place, props, fallback: to } = kind.value;
      const fallback = to && { page: readId(to.page), x: to.x, y: to.y };
      return { kind: "create", id, ...readWantedPlace(place), props: readProps(props), fallback };
    }
    case "move": {
      const { place, props, from } = kind.value;
      return {
        kind: "move",
        id,
        ...readWantedPlace(place),
        props: readProps(props),
        from: from && readId(from),
      };
    }
    case "delete":
      return { kind: "delete", id, seen: kind.value.seen.map(readId), incomplete: kind.value.incomplete };
    default:
      throw damaged(`an operation on object ${id} is of an unknown kind`);
  }
}

export function writeOperation(operation: Operation): wire.Operation {
  return { id: writeId(operation.id), kind: writeKind(operation) };
}

function writeKind(operation: Operation): wire.Operation["kind"] {
  switch (operation.kind) {
    case "set": {
      const { key, value, parent, expect } = operation;
      const expected = expect && encodeValue(expect.value);
      return {
        $case: "set",
        value: { key, value: encodeValue(value), parent: guard(parent), expect: expected },
      };
    }
    case "create": {
      const { props, fallback: to } = operation;
      const fallback = to && { page: writeId(to.page), x: to.x, y: to.y };
      return { $case: "create", value: { place: writePlace(operation), props: writeProps(props), fallback } };
    }
    case "move": {
      const { props, from } = operation;
      return {
        $case: "move",
        value: { place: writePlace(operation), props: writeProps(props), from: guard(from) },
      };
    }
    case "delete":
      return {
        $case: "delete",
        value: { seen: operation.seen.map(writeId), incomplete: operation.incomplete },
      };
  }
}

function guard(id: ObjectId | undefined): wire.Id | undefined {
  return id === undefined ? undefined : writeId(id);
}

function readPlace(place: wire.Place | undefined): Place {
  if (!place || !isPosition(place.position)) throw damaged("an object is given a malformed position");
  return { parent: readId(place.parent), position: place.position };
}

function readWantedPlace(place: wire.Place | undefined): WantedPlace {
  return place?.position === "" ? { ...place, parent: readId(place.parent) } : readPlace(place);
}

function writePlace({ parent, position, index }: WantedPlace): wire.Place {
  return { parent: writeId(parent), position, index };
}
