import { type RefObject, useEffect, useEffectEvent } from "react";
import { clamp } from "./clamp";

const PIXELS_PER_DOUBLING = 300;
const PIXELS_PER_LINE = 33;

export interface WheelHandlers {
  /** A factor above 1 zooms out. `x` is a fraction of the surface's width. */
  onZoom: (factor: number, x: number) => void;
  /** By a fraction of the width; a positive one moves to the right. */
  onPan: (distance: number) => void;
}

/** How far across `surface` the pointer is, from 0 to 1. */
export function fractionAt(clientX: number, surface: Element): number {
  const { left, width } = surface.getBoundingClientRect();
  return clamp((clientX - left) / width, 0, 1);
}

/** Scrolling over `surface` zooms, and scrolling sideways pans. */
export function useWheel(surface: RefObject<HTMLElement | null>, handlers: WheelHandlers): void {
  const onWheel = useEffectEvent((event: WheelEvent, target: HTMLElement) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (Math.abs(across) > Math.abs(down)) handlers.onPan(across / target.clientWidth);
    else handlers.onZoom(2 ** (down / PIXELS_PER_DOUBLING), fractionAt(event.clientX, target));
  });
  // React's wheel listeners are passive, so they cannot keep the page from scrolling or zooming.
  useEffect(() => {
    const target = surface.current;
    if (!target) return undefined;
    const listener = (event: WheelEvent) => onWheel(event, target);
    target.addEventListener("wheel", listener, { passive: false });
    return () => target.removeEventListener("wheel", listener);
  }, [surface]);
}
