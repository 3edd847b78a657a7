import {
  type PointerEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from "react";

/** A press that moves less than this many pixels is a click. */
const DRAG_THRESHOLD = 5;
const WHEEL_PIXELS_PER_DOUBLING = 300;
const WHEEL_PIXELS_PER_LINE = 33;

/** Positions are fractions of the surface's width. */
interface Props {
  onHover: (x: number | undefined) => void;
  onPick: (x: number) => void;
  onSelect: (from: number, to: number) => void;
  /** A factor above 1 zooms out. */
  onZoom: (factor: number, x: number) => void;
  /** By a fraction of the width; a positive one moves to later times. */
  onPan: (distance: number) => void;
  onReset: () => void;
  children: ReactNode;
}

function fractionAt(clientX: number, surface: Element): number {
  const { left, width } = surface.getBoundingClientRect();
  return Math.min(1, Math.max(0, (clientX - left) / width));
}

/** Turns the pointer's moves over the plotted area into what they mean. */
export function Gestures({ onHover, onPick, onSelect, onZoom, onPan, onReset, children }: Props) {
  const surface = useRef<HTMLDivElement>(null);
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const positionOf = (event: PointerEvent) => fractionAt(event.clientX, event.currentTarget);

  const onWheel = useEffectEvent((event: WheelEvent, target: HTMLElement) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_PIXELS_PER_LINE;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (Math.abs(across) > Math.abs(down)) onPan(across / target.clientWidth);
    else onZoom(2 ** (down / WHEEL_PIXELS_PER_DOUBLING), fractionAt(event.clientX, target));
  });
  // React's wheel listeners are passive, so they cannot keep the page from scrolling or zooming.
  useEffect(() => {
    const target = surface.current;
    if (!target) return undefined;
    const listener = (event: WheelEvent) => onWheel(event, target);
    target.addEventListener("wheel", listener, { passive: false });
    return () => target.removeEventListener("wheel", listener);
  }, []);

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
