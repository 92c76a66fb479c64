import type { LiveState } from "@artel/client/api";
import { CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import { describeError } from "../editor/words";

/** Says so when a live list is out of date or out of reach. */
export function LiveNote({ of: { status, error } }: { of: Omit<LiveState<unknown>, "value"> }): ReactNode {
  if (!error) return null;
  const unreachable = error.status === undefined ? "The server cannot be reached." : describeError(error);
  return (
    <div className="banner live-note" role="status">
      <CloudOff />
      <p>{status === "denied" ? "You have no access to this." : `${unreachable} Artel keeps trying.`}</p>
    </div>
  );
}
