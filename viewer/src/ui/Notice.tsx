import type { ReactNode } from "react";
import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  title: string;
  /** What the user can do about it. */
  children?: ReactNode;
}

/** Fills the place of something that is not there, and says why. */
export function Notice({ icon, title, children }: Props) {
  return (
    <div className="notice">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function ErrorText({ children }: { children: string }) {
  return (
    <p className="error-text" role="alert">
      {children}
    </p>
  );
}
