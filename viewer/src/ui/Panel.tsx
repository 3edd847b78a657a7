import type { ReactNode } from "react";

interface Props {
  title: string;
  className: string;
  /** What stands beside the title. */
  tools?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, className, tools, children }: Props) {
  return (
    <section className={`panel ${className}`} aria-label={title}>
      <div className="panel-head">
        <h2>{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}
