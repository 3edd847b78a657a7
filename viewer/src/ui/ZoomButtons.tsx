import "./zoomButtons.css";
import { IconButton } from "./IconButton";

/** A button that has no action is disabled. */
interface Props {
  onShrink: (() => void) | undefined;
  onMagnify: (() => void) | undefined;
  onFit: (() => void) | undefined;
}

/** Shows in a corner of its parent, while that has the pointer or the focus. */
export function ZoomButtons({ onShrink, onMagnify, onFit }: Props) {
  return (
    <div className="zoom-buttons">
      <IconButton icon="minus" label="Shrink" disabled={!onShrink} onClick={onShrink} />
      <IconButton icon="plus" label="Magnify" disabled={!onMagnify} onClick={onMagnify} />
      <IconButton icon="fit" label="Fit" disabled={!onFit} onClick={onFit} />
    </div>
  );
}
