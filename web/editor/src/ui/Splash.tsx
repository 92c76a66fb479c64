import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";

interface SplashProps {
  title: string;
  busy?: boolean;
  children?: ReactNode;
}

/** Fills its container with one message: a wait, an error or an empty state. */
export function Splash({ title, busy, children }: SplashProps): ReactNode {
  return (
    <div className="splash" data-busy={busy || undefined}>
      {busy ? <LoaderCircle className="spin" /> : <img src="/icon.svg" alt="" width={40} height={40} />}
      <h1>{title}</h1>
      {children}
    </div>
  );
}

export function HomeLink(): ReactNode {
  return (
    <Link href="/" className="button">
      Back to files
    </Link>
  );
}
