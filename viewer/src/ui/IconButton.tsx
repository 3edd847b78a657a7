import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  label: string;
  primary?: boolean;
  disabled?: boolean;
  onClick: (() => void) | undefined;
}

export function IconButton({ icon, label, primary, disabled, onClick }: Props) {
  return (
    <button
      type="button"
      className={`button square ${primary ? "primary" : "quiet"}`}
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
