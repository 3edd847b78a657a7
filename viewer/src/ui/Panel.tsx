import type { ReactNode } from "react";

interface Props {
  className: string;
  /** A row of controls above the content. */
  tools?: ReactNode;
  children: ReactNode;
}

/** Fills a tab of the dock, which gives it its name and its frame. */
export function Panel({ className, tools, children }: Props) {
  return (
    <div className={`panel-content ${className}`}>
      {tools && <div className="panel-tools">{tools}</div>}
      {children}
    </div>
  );
}
