import "./thumbnail.css";
import { type ReactNode, useEffect, useState } from "react";

/** A thumbnail is drawn a moment after the change that it shows, so a fresh one is asked for again. */
const RETRY_MS = [2000, 8000];
const FRESH_MS = 60_000;

interface ThumbnailProps {
  file: string;
  version?: string;
  /** When the file last changed, or the version was taken. */
  time: string;
}

/** Covers its parent once there is a picture, and shows nothing until then. */
export function Thumbnail({ file, version, time }: ThumbnailProps): ReactNode {
  const [attempt, setAttempt] = useState(0);
  const [loaded, setLoaded] = useState(false);
  useEffect(() => {
    if (Date.now() - Date.parse(time) > FRESH_MS) return;
    const timers = RETRY_MS.map((wait) => setTimeout(() => setAttempt((count) => count + 1), wait));
    return () => timers.forEach(clearTimeout);
  }, [time]);
  const query = new URLSearchParams({ ...(version && { version }), at: `${time}-${attempt}` });
  return (
    <img
      className="thumbnail"
      data-loaded={loaded || undefined}
      src={`/api/v1/files/${encodeURIComponent(file)}/thumbnail?${query}`}
      alt=""
      loading="lazy"
      onLoad={() => setLoaded(true)}
      onError={() => setLoaded(false)}
    />
  );
}
