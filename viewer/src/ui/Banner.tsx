import { Icon } from "./Icon";
import { IconButton } from "./IconButton";

/** Says that something the user asked for failed, until they dismiss it. */
export function Banner({ children, onDismiss }: { children: string; onDismiss: () => void }) {
  return (
    <div className="banner" role="alert">
      <Icon name="warning" />
      <p className="spacer">{children}</p>
      <IconButton icon="close" label="Dismiss" onClick={onDismiss} />
    </div>
  );
}
