import type { ReactNode } from "react";

interface SectionFrameProps {
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, action, children }: SectionFrameProps): ReactNode {
  return (
    <section className="design-section" aria-label={title}>
      <header className="section-header">
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}
