import { checkId } from "./document/id.js";
import { toKey, toWrites, type Write } from "./document/value.js";
import { invalid } from "./error.js";
import type { Draft } from "./sync/draft.js";
import type { ObjectId, Transaction } from "./types.js";

/**
 * Runs `build` with a transaction that checks what it is given and passes it to the draft. `checkLoaded` is
 * called for the objects whose surroundings an operation is made from, and told if it is a delete.
 */
export function transact(
  draft: Draft,
  build: (tx: Transaction) => unknown,
  checkLoaded: (id: ObjectId, isDeleted: boolean) => void,
): void {
  let ended = false;
  const open = (): Draft => {
    if (ended) throw invalid("This transaction has ended: make all its calls inside the callback");
    return draft;
  };
  const loaded = (id: ObjectId, isDeleted = false): ObjectId => {
    checkLoaded(checkId(id), isDeleted);
    return id;
  };
  const tx: Transaction = {
    create({ parent, props = {}, index }) {
      const given = toWrites(props).filter(([, value]) => value !== undefined);
      return open().create(checkId(parent), given, checkIndex(index));
    },
    set: (id, props) => open().set(checkId(id), toWrites(props)),
    unset(id, ...keys) {
      const writes = keys.map((key): Write => [toKey(key), undefined]);
      open().set(checkId(id), writes);
    },
    move(id, { parent, index, props = {} }) {
      open().move(loaded(id), loaded(parent), checkIndex(index), toWrites(props));
    },
    delete: (id) => open().delete(loaded(id, true)),
  };
  try {
    const result = build(tx);
    if (result instanceof Promise) {
      // The error below says what is wrong; whatever the callback goes on to try is its consequence.
      result.catch(() => undefined);
      throw invalid("An edit's callback cannot be async");
    }
  } finally {
    ended = true;
  }
}

function checkIndex(index: number | undefined): number | undefined {
  if (index === undefined || (Number.isInteger(index) && index >= 0)) return index;
  throw invalid(`An index must be a whole number from 0 up, not ${index}`);
}
