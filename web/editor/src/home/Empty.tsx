import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text: string;
  /** What can be done about it. */
  children?: ReactNode;
}

/** Stands in for a list that has nothing to show. */
export function Empty({ icon: Icon, title, text, children }: EmptyProps): ReactNode {
  return (
    <div className="empty-state">
      <Icon />
      <h2>{title}</h2>
      <p>{text}</p>
      {children}
    </div>
  );
}
