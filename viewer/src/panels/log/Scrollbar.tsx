import { type PointerEvent, useRef } from "react";
import { clamp } from "../../ui/clamp";

const SHORTEST_THUMB = 24;

interface Props {
  /** The id of the list. */
  controls: string;
  height: number;
  rows: number;
  top: number;
  lastTop: number;
  onScroll: (top: number) => void;
}

/** The browser's own would need an element as tall as all lines, and none can be. */
export function Scrollbar({ controls, height, rows, top, lastTop, onScroll }: Props) {
  const grip = useRef<number>(undefined);
  const length = Math.min(height, Math.max(SHORTEST_THUMB, (height * rows) / (lastTop + rows)));
  const travel = Math.max(1, height - length);
  const start = (top / lastTop) * travel;
  const heightOf = (event: PointerEvent) =>
    event.clientY - event.currentTarget.getBoundingClientRect().top;

  function move(event: PointerEvent) {
    if (grip.current === undefined) return;
    onScroll(Math.round(clamp((heightOf(event) - grip.current) / travel, 0, 1) * lastTop));
  }

  function press(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const onThumb = heightOf(event) - start;
    const grabs = onThumb >= 0 && onThumb <= length;
    grip.current = grabs ? onThumb : length / 2;
    if (!grabs) move(event);
  }

  return (
    <div
      className="log-scrollbar"
      role="scrollbar"
      aria-label="Lines"
      aria-controls={controls}
      aria-valuemax={lastTop}
      aria-valuenow={top}
      tabIndex={-1}
      onPointerDown={press}
      onPointerMove={move}
      onLostPointerCapture={() => {
        grip.current = undefined;
      }}
    >
      <div style={{ top: start, height: length }} />
    </div>
  );
}
