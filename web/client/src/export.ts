import type { Operation } from "./document/operation.js";
import type { Write } from "./document/value.js";

/** In the form that the HTTP route for changes takes, so that they can be sent to a copy of the file. */
export function exportOperations(operations: readonly Operation[]): Blob {
  const json = JSON.stringify({ operations: operations.flatMap(toJson) });
  return new Blob([json], { type: "application/json" });
}

function toJson(operation: Operation): object[] {
  const { id } = operation;
  switch (operation.kind) {
    case "create":
      return [
        { op: "create", ref: id, parent: operation.parent, props: Object.fromEntries(operation.props) },
      ];
    case "move": {
      const move = { op: "move", id, parent: operation.parent, props: Object.fromEntries(operation.props) };
      return [move, ...unsets(id, operation.props)];
    }
    case "set": {
      const { key, value } = operation;
      return value === undefined ? unsets(id, [[key, value]]) : [{ op: "set", id, props: { [key]: value } }];
    }
    case "delete":
      return [{ op: "delete", id }];
  }
}

function unsets(id: string, writes: readonly Write[]): object[] {
  const keys = writes.filter(([, value]) => value === undefined).map(([key]) => key);
  return keys.length > 0 ? [{ op: "unset", id, keys }] : [];
}
