// What the SDK reports, in words for someone who is designing.

import type { ArtelFile, Problem, Refusal, RefusalReason } from "@artel/client";
import { capitalised } from "../letters";

export interface SaveState {
  kind: "saved" | "saving" | "offline" | "failing";
  label: string;
  detail: string;
}

const PROBLEMS: Record<Problem["code"], string> = {
  "server-storage": "The server cannot save right now. Your edits are waiting and will be sent again.",
  "browser-storage":
    "This browser will not store your edits, or this file for use offline. Keep this tab open until it says Saved.",
  rewound: "The server went back to an earlier state of this file, so some recent changes may be missing.",
  stranded: "Some of your edits can no longer be saved to this file. You can download them.",
  load: "Part of this file could not be loaded.",
  presence: "Other people may not see your cursor or selection.",
  asset: "The server did not accept an image that you added, so other people will not see it.",
};

const REFUSALS: Partial<Record<RefusalReason, string>> = {
  missing: "someone deleted that layer",
  exists: "that layer is already back",
  "parent-missing": "someone deleted the place that it was moved to",
  "parent-changed": "someone moved that layer elsewhere at the same time",
  "value-changed": "someone has changed the same thing since",
  cycle: "it would put a layer inside itself",
  "last-page": "a file needs at least one page",
  "read-only": "you can no longer edit this file",
};

export function describeProblem({ code, message }: Problem): string {
  // These have many causes, and the SDK's message ends with the one at hand.
  const cause = code === "load" || code === "browser-storage" ? message.split(": ").at(-1) : undefined;
  return cause ? `${PROBLEMS[code]} Cause: ${describeError(cause)}` : PROBLEMS[code];
}

export function describeRefusal({ reason, message }: Refusal): string {
  return `A change of yours was not applied: ${REFUSALS[reason] ?? message}.`;
}

export function describeError(error: unknown): string {
  const message = (error instanceof Error ? error.message : String(error)).trim();
  return capitalised(message) + (/[.!?]$/.test(message) ? "" : ".");
}

/** "Saved" is the last resort: it needs a live connection, an empty outbox and nothing stranded. */
export function saveState({
  status,
  unsaved,
  problems,
}: Pick<ArtelFile, "status" | "unsaved" | "problems">): SaveState {
  const has = (code: Problem["code"]): boolean => problems.some((problem) => problem.code === code);
  const waiting = `${unsaved.toLocaleString("en")} ${unsaved === 1 ? "edit" : "edits"} waiting`;
  if (status === "revoked" || status === "closed") {
    return { kind: "failing", label: "Access ended", detail: "You can no longer reach this file." };
  }
  if (has("stranded")) return { kind: "failing", label: "Not saved", detail: PROBLEMS.stranded };
  if (status !== "online") {
    const label = status === "offline" ? "Offline" : "Reconnecting";
    const detail = has("browser-storage")
      ? "Your edits are only in this tab. Keep it open."
      : "Your edits are kept in this browser and sent when the server can be reached.";
    return { kind: "offline", label: unsaved > 0 ? `${label}, ${waiting}` : label, detail };
  }
  if (unsaved === 0)
    return { kind: "saved", label: "Saved", detail: "The server has stored all your edits." };
  if (has("server-storage")) {
    return { kind: "failing", label: `Not saved, ${waiting}`, detail: PROBLEMS["server-storage"] };
  }
  return { kind: "saving", label: "Saving…", detail: "Your latest edits are on their way to the server." };
}
