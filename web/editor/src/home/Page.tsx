import type { ReactNode } from "react";

interface PageProps {
  title: string;
  /** Shown before the title, such as a link to a project's team. */
  parent?: ReactNode;
  actions?: ReactNode;
  narrow?: boolean;
  children: ReactNode;
}

/** What the home screen shows beside its sidebar. */
export function Page({ title, parent, actions, narrow, children }: PageProps): ReactNode {
  return (
    <div className="page" data-narrow={narrow || undefined}>
      <title>{`${title} – Artel`}</title>
      <header>
        {parent}
        <h1>{title}</h1>
        {actions}
      </header>
      {children}
    </div>
  );
}
