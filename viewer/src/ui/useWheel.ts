import { type RefObject, useEffect, useEffectEvent } from "react";

const PIXELS_PER_LINE = 33;

/**
 * Keeps the wheel over an element from scrolling or zooming the page, which React's passive
 * listeners cannot. `pixels` is how far it turned downwards.
 */
export function useWheel(
  element: RefObject<HTMLElement | null>,
  onTurn: (pixels: number, event: WheelEvent, target: HTMLElement) => void,
): void {
  const turn = useEffectEvent(onTurn);
  useEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    const listener = (event: WheelEvent) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
      turn(event.deltaY * unit, event, target);
    };
    target.addEventListener("wheel", listener, { passive: false });
    return () => target.removeEventListener("wheel", listener);
  }, [element]);
}
