import { X } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { describeError } from "../editor/words";

interface NoticeAction {
  label: string;
  run(): void;
}

interface Notice {
  message: string;
  action: NoticeAction | undefined;
  timer: number | undefined;
}

const SHOWN_MS = 8000;
const MOST = 3;

const useNotices = create<Notice[]>(() => []);

/** Shows a message for a few seconds, or until it is dismissed if it has an action. Repeats merge. */
export function notify(message: string, action?: NoticeAction): void {
  dismiss(message);
  const timer = action ? undefined : window.setTimeout(() => dismiss(message), SHOWN_MS);
  useNotices.setState((notices) => [...notices, { message, action, timer }].slice(-MOST), true);
}

/** For an action with no form around it: a failure becomes a notice that begins with `failure`. */
export async function attempt(failure: string, action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    notify(`${failure} ${describeError(error)}`);
  }
}

function dismiss(message: string): void {
  clearTimeout(useNotices.getState().find((notice) => notice.message === message)?.timer);
  useNotices.setState((notices) => notices.filter((notice) => notice.message !== message), true);
}

export function Notices(): ReactNode {
  return (
    <div className="notices" role="log" aria-label="Notices">
      {useNotices().map(({ message, action }) => (
        <div key={message} className="notice">
          <span>{message}</span>
          {action && (
            <button type="button" className="button primary" onClick={action.run}>
              {action.label}
            </button>
          )}
          <button type="button" className="icon-button" aria-label="Dismiss" onClick={() => dismiss(message)}>
            <X />
          </button>
        </div>
      ))}
    </div>
  );
}
