import { messageOf } from "./error.js";
import type { Assets } from "./net/assets.js";
import type { Content } from "./net/content.js";
import { isLoadError, type Link } from "./net/link.js";
import type { Client } from "./sync/client.js";
import type { Problem } from "./types.js";

export interface Circumstances {
  readonly client: Client;
  readonly link: Link;
  readonly content: Content;
  readonly assets: Assets;
  readonly storageProblem: string | undefined;
  readonly unsaved: number;
  /** Edits of closed tabs whose sessions cannot be resumed. */
  readonly abandoned: number;
}

/** Returns `known` if nothing has changed. */
export function findProblems(known: readonly Problem[], now: Circumstances): readonly Problem[] {
  const { client, link } = now;
  const uploadError = link.uploadError ?? now.assets.error;
  const found: Problem[] = [];
  const add = (code: Problem["code"], message: string): number => found.push({ code, message });

  if (client.isStorageFailing) {
    add("server-storage", "The server cannot write to its storage. Edits are kept, and saved when it can.");
  } else if (uploadError) {
    add("server-storage", `Edits are kept until an upload gets through: ${messageOf(uploadError)}`);
  }
  if (now.storageProblem) add("browser-storage", now.storageProblem);
  if (link.rewound)
    add("rewound", "The file was restored from a backup, and has lost changes that were saved.");
  const stranded = now.abandoned + (link.halt ? now.unsaved : 0);
  if (stranded > 0) {
    const cause = link.halt?.message ?? "another user has the session in which they were made";
    add("stranded", `${stranded} ${stranded === 1 ? "edit" : "edits"} cannot be saved: ${cause}`);
  }
  const loadError = link.loadError ?? [...now.content.errors.values()].find(isLoadError);
  if (loadError) add("load", loadError.message);
  if (now.assets.refusal) add("asset", now.assets.refusal);
  if (client.presence.isTooLarge) {
    add("presence", `Presence is not sent while it passes the limit of ${client.presence.mostBytes} bytes.`);
  }

  const same =
    found.length === known.length && found.every(({ message }, at) => message === known[at]?.message);
  return same ? known : Object.freeze(found);
}
