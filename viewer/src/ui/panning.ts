import type { PointerEvent } from "react";
import type { Point } from "./lens";

/** How far each key pans, in CSS pixels. */
export const ARROW_MOVES: Record<string, Point | undefined> = {
  ArrowLeft: { x: 48, y: 0 },
  ArrowRight: { x: -48, y: 0 },
  ArrowUp: { x: 0, y: 48 },
  ArrowDown: { x: 0, y: -48 },
};

/** From the top left of the element that handles the event. */
export function pointOf(event: PointerEvent): Point {
  const { left, top } = event.currentTarget.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}
