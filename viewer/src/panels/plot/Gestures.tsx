import { type PointerEvent, type ReactNode, useRef, useState } from "react";
import { fractionAt, useWheel, type WheelHandlers } from "../../ui/useWheel";

/** A press that moves less than this many pixels is a click. */
const DRAG_THRESHOLD = 5;

/** Positions are fractions of the surface's width. */
interface Props extends WheelHandlers {
  onHover: (x: number | undefined) => void;
  onPick: (x: number) => void;
  onSelect: (from: number, to: number) => void;
  onReset: () => void;
  children: ReactNode;
}

/** Turns the pointer's moves over the plotted area into what they mean. */
export function Gestures({ onHover, onPick, onSelect, onZoom, onPan, onReset, children }: Props) {
  const surface = useRef<HTMLDivElement>(null);
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const positionOf = (event: PointerEvent) => fractionAt(event.clientX, event.currentTarget);
  useWheel(surface, { onZoom, onPan });

  function press(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag({ from: positionOf(event), to: positionOf(event) });
  }

  function move(event: PointerEvent) {
    onHover(positionOf(event));
    if (drag) setDrag({ from: drag.from, to: positionOf(event) });
  }

  function release(event: PointerEvent) {
    if (!drag) return;
    setDrag(undefined);
    const { from } = drag;
    const to = positionOf(event);
    if (Math.abs(to - from) * event.currentTarget.clientWidth < DRAG_THRESHOLD) onPick(to);
    else onSelect(Math.min(from, to), Math.max(from, to));
  }

  return (
    <div
      ref={surface}
      className="plot-gestures"
      // The zoom buttons and the time bar do the same for the keyboard.
      aria-hidden="true"
      onPointerDown={press}
      onPointerMove={move}
      onPointerUp={release}
      onPointerCancel={() => setDrag(undefined)}
      onPointerLeave={() => onHover(undefined)}
      onDoubleClick={onReset}
    >
      {drag && (
        <div
          className="plot-selection"
          style={{
            left: `${Math.min(drag.from, drag.to) * 100}%`,
            width: `${Math.abs(drag.to - drag.from) * 100}%`,
          }}
        />
      )}
      {children}
    </div>
  );
}
