import type { Time, TimeRange } from "../api/types";

// Times exceed what a double holds exactly, so only differences and fractions become numbers.

export function spanOf(range: TimeRange): Time {
  return range.end - range.start;
}

export function clampTime(time: Time, range: TimeRange): Time {
  if (time < range.start) return range.start;
  return time > range.end ? range.end : time;
}

/** Where `time` lies in `range`: 0 at its start, 1 at its end. */
export function fractionOf(time: Time, range: TimeRange): number {
  return range.end === range.start ? 1 : Number(time - range.start) / Number(spanOf(range));
}

export function timeAt(fraction: number, range: TimeRange): Time {
  if (fraction === 1) return range.end;
  return range.start + BigInt(Math.round(fraction * Number(spanOf(range))));
}

/** Moves `range`, at its length, as little as it takes to hold `time`. */
export function slideToHold(range: TimeRange, time: Time): TimeRange {
  const shift = time - clampTime(time, range);
  return { start: range.start + shift, end: range.end + shift };
}

export function stretchToHold(range: TimeRange, other: TimeRange): TimeRange {
  const [startsEarlier, endsLater] = [other.start < range.start, other.end > range.end];
  return { start: (startsEarlier ? other : range).start, end: (endsLater ? other : range).end };
}

/** Multiplies the length of `range` by `factor`, keeping the time at the fraction `anchor` still. */
export function scaleRange(range: TimeRange, factor: number, anchor: number): TimeRange {
  const span = Number(spanOf(range)) * factor;
  // Rounding in the direction of the change keeps a range of a few steps from getting stuck.
  const scaled = factor > 1 ? Math.ceil(span) : Math.floor(span);
  const start = timeAt(anchor, range) - BigInt(Math.round(scaled * anchor));
  return { start, end: start + BigInt(scaled) };
}
