import type { Track } from "../../api/gps";
import type { Time } from "../../api/types";
import { clamp } from "../../ui/clamp";
import type { Size } from "../../ui/useSize";
import { type Pixel, placeOf, type Sight } from "./camera";

/** How near the pointer must come to the line, and to one of its points to pick just that. */
const REACH = 10;
const SNAP = 4;

export interface Waypoint extends Pixel {
  time: Time;
}

/** A piece of a track's line, on the canvas. One for a lone fix has no length. */
export type Leg = readonly [from: Waypoint, to: Waypoint];

export function between([from, to]: Leg, share: number): Waypoint {
  return {
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
    time: from.time + BigInt(Math.round(Number(to.time - from.time) * share)),
  };
}

/** A canvas misplaces a line whose ends are far outside it, so it gets only the part inside. */
function clip(leg: Leg, { width, height }: Size): Leg | undefined {
  const [from, to] = leg;
  let [enter, leave] = [0, 1];
  for (const [start, end, extent] of [
    [from.x, to.x, width],
    [from.y, to.y, height],
  ] as const) {
    const [least, most] = [-2 * REACH, extent + 2 * REACH];
    if (Math.max(start, end) < least || Math.min(start, end) > most) return undefined;
    if (start === end) continue;
    const crossings = [(least - start) / (end - start), (most - start) / (end - start)];
    enter = Math.max(enter, Math.min(...crossings));
    leave = Math.min(leave, Math.max(...crossings));
  }
  if (enter > leave) return undefined;
  return [enter > 0 ? between(leg, enter) : from, leave < 1 ? between(leg, leave) : to];
}

/** Those that are in sight, by ascending time. */
export function legsOf(track: Track, sight: Sight): Leg[] {
  const legs: Leg[] = [];
  let previous: Waypoint | undefined;
  for (const [index, time] of track.times.entries()) {
    const point = { ...sight.pixelOf(placeOf(track, index)), time };
    const from = track.breaks[index] ? undefined : previous;
    const isAlone = !from && track.breaks[index + 1] !== 0;
    const leg = (from || isAlone) && clip([from ?? point, point], sight.size);
    if (leg) legs.push(leg);
    previous = point;
  }
  return legs;
}

/** Cuts the line at a time. Without one, all of it is past. */
export function splitAt(legs: Leg[], time: Time | undefined): { past: Leg[]; future: Leg[] } {
  const past: Leg[] = [];
  const future: Leg[] = [];
  for (const leg of legs) {
    const [from, to] = leg;
    if (time === undefined || to.time <= time) past.push(leg);
    else if (from.time >= time) future.push(leg);
    else {
      const cut = between(leg, Number(time - from.time) / Number(to.time - from.time));
      past.push([from, cut]);
      future.push([cut, to]);
    }
  }
  return { past, future };
}

/** The point of the line that the pointer means, if it is near one. */
export function pointedAt(legs: Leg[], pointer: Pixel): Waypoint | undefined {
  const distanceTo = ({ x, y }: Pixel) => Math.hypot(x - pointer.x, y - pointer.y);
  let best: { leg: Leg; point: Waypoint } | undefined;
  for (const leg of legs) {
    const [from, to] = leg;
    const [across, down] = [to.x - from.x, to.y - from.y];
    const along = (pointer.x - from.x) * across + (pointer.y - from.y) * down;
    const point = between(leg, clamp(along / (across ** 2 + down ** 2) || 0, 0, 1));
    if (distanceTo(point) <= (best ? distanceTo(best.point) : REACH)) best = { leg, point };
  }
  if (!best) return undefined;
  const { leg, point } = best;
  // A time just short of a fix would show the one before.
  return Math.hypot(leg[1].x - point.x, leg[1].y - point.y) <= SNAP ? leg[1] : point;
}
