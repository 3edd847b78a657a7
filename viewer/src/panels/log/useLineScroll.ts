import { type RefObject, useEffect, useEffectEvent } from "react";
import { flushSync } from "react-dom";

export const LINE_HEIGHT = 20;

/** Turns the wheel, and a finger's drag, into whole lines. Positive is down. */
export function useLineScroll(
  surface: RefObject<HTMLElement | null>,
  onScroll: (lines: number) => void,
): void {
  const scroll = useEffectEvent(onScroll);
  useEffect(() => {
    const target = surface.current;
    if (!target) return undefined;
    let owed = 0;
    let fingerAt = 0;
    const move = (pixels: number) => {
      owed += pixels / LINE_HEIGHT;
      const lines = Math.trunc(owed);
      owed -= lines;
      // The next event must start from here, even if it comes before React would render.
      if (lines !== 0) flushSync(() => scroll(lines));
    };
    const listening = new AbortController();
    const options = { passive: false, signal: listening.signal };
    const onWheel = (event: WheelEvent) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      move(event.deltaY * ([1, LINE_HEIGHT, target.clientHeight][event.deltaMode] ?? 1));
    };
    const onFinger = (event: PointerEvent) => {
      if (event.pointerType !== "touch") return;
      if (event.type === "pointermove") move(fingerAt - event.clientY);
      fingerAt = event.clientY;
    };
    target.addEventListener("wheel", onWheel, options);
    target.addEventListener("pointerdown", onFinger, options);
    target.addEventListener("pointermove", onFinger, options);
    return () => listening.abort();
  }, [surface]);
}
