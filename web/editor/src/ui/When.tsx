import { type ReactNode, useSyncExternalStore } from "react";

const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });
const MINUTE_MS = 60_000;

export function fullTime(time: string): string {
  return FULL.format(new Date(time));
}

/** How long ago something happened, kept up to date. */
export function When({ time }: { time: string }): ReactNode {
  const words = useSyncExternalStore(everyMinute, () => ago(new Date(time)));
  return (
    <time dateTime={time} title={fullTime(time)}>
      {words}
    </time>
  );
}

function everyMinute(changed: () => void): () => void {
  const timer = setInterval(changed, MINUTE_MS);
  return () => clearInterval(timer);
}

function ago(date: Date): string {
  const minutes = Math.floor((Date.now() - date.getTime()) / MINUTE_MS);
  if (minutes < 1) return "just now";
  if (minutes < 60) return RELATIVE.format(-minutes, "minute");
  return minutes < 24 * 60 ? RELATIVE.format(-Math.floor(minutes / 60), "hour") : DAY.format(date);
}
