import type { Time, Timeline, TimeRange } from "../api/types";
import type { Extent } from "./extent";
import { formatPosition, originOf } from "./timeFormat";
import { fractionOf, spanOf } from "./timeRange";

export interface Tick {
  /** From 0 at the start of the axis to 1 at its end. */
  at: number;
  label: string;
}

/** Of a label, generously. */
export const PIXELS_PER_DIGIT = 7;

const SECOND = 1e9;
const DAY = 86_400 * SECOND;
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800]
  .concat([1, 2, 3, 6, 12, 24].map((hours) => hours * 3600))
  .map((seconds) => seconds * SECOND);

/** The smallest of 1, 2 or 5 times a power of ten that is not less than `least`. */
export function decimalStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((digit) => digit * power >= least) ?? 10) * power;
}

function timeStep(least: number, timeline: Timeline): Time {
  if (timeline.kind === "sequence" || least < SECOND / 2) {
    return BigInt(Math.round(decimalStep(Math.max(1, least))));
  }
  return BigInt(CLOCK_STEPS.find((step) => step >= least) ?? decimalStep(least / DAY) * DAY);
}

/** How many decimals of a second tell apart two times that are `step` apart. */
function decimalsFor(step: number): number {
  return Math.max(0, 9 - Math.floor(Math.log10(Math.max(1, step))));
}

/** As `formatPosition`, with the decimals that tell neighbouring pixels of `range` apart. */
export function formatInRange(time: Time, range: TimeRange, timeline: Timeline): string {
  return formatPosition(time, timeline, Math.max(3, decimalsFor(Number(spanOf(range)) / 1000)));
}

/** Round times in `range`, as many as their labels leave room for in `width` pixels. */
export function timeTicks(range: TimeRange, timeline: Timeline, width: number): Tick[] {
  const span = Number(spanOf(range));
  const longestLabel = formatPosition(range.end, timeline, decimalsFor(span / 10));
  const room = Math.max(1, width / (longestLabel.length * PIXELS_PER_DIGIT + 40));
  const step = timeStep(span / room, timeline);
  const pastTick = (((range.start - originOf(timeline)) % step) + step) % step;
  const ticks: Tick[] = [];
  for (let time = range.start + ((step - pastTick) % step); time <= range.end; time += step) {
    const label = formatPosition(time, timeline, decimalsFor(Number(step)));
    ticks.push({ at: fractionOf(time, range), label });
  }
  return ticks;
}

/** Round values in `extent`, for an axis of `height` pixels. */
export function valueTicks({ min, max }: Extent, height: number): Tick[] {
  const step = decimalStep((max - min) / Math.max(3, height / 32));
  const magnitude = Math.floor(Math.log10(Math.max(Math.abs(min), Math.abs(max))));
  const stepMagnitude = Math.floor(Math.log10(step));
  const format = (value: number) =>
    magnitude >= 9 || magnitude < -5
      ? value.toExponential(Math.max(0, magnitude - stepMagnitude))
      : value.toFixed(Math.max(0, -stepMagnitude));
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, index) => {
    const value = (first + index) * step;
    return { at: (value - min) / (max - min), label: value === 0 ? "0" : format(value) };
  });
}
