import { type ReactNode, useId, useRef, useState } from "react";
import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  label: string;
  /** Rendered only while the menu is open. */
  children: (close: () => void) => ReactNode;
}

/** A button that opens a sheet below its right edge. */
export function Menu({ icon, label, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState<{ top: number; right: number }>();

  function toggle(opens: boolean) {
    const box = opens ? button.current?.getBoundingClientRect() : undefined;
    setPlace(box && { top: box.bottom + 4, right: innerWidth - box.right });
  }

  return (
    <>
      <button ref={button} type="button" className="button menu-button" popoverTarget={id}>
        <Icon name={icon} />
        <span>{label}</span>
      </button>
      <div
        ref={sheet}
        id={id}
        className="sheet menu"
        popover="auto"
        role="dialog"
        aria-label={label}
        style={place}
        onBeforeToggle={(event) => toggle(event.newState === "open")}
      >
        {place && children(() => sheet.current?.hidePopover())}
      </div>
    </>
  );
}

interface ItemProps {
  icon: ReactNode;
  label: string;
  description: string;
  onClick: () => void;
}

export function MenuItem({ icon, label, description, onClick }: ItemProps) {
  return (
    <button type="button" className="menu-item" onClick={onClick}>
      {icon}
      <strong>{label}</strong> <span className="soft">{description}</span>
    </button>
  );
}
