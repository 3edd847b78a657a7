import type { Series } from "../../state/series";
import type { Extent } from "../../state/ticks";
import { fractionOf, spanOf } from "../../state/timeRange";
import type { TimeView } from "../../state/timeView";
import type { Trace } from "./useTraces";

/** What of a view decides the picture. The cursor does not, so playing redraws nothing. */
export type Axis = Pick<TimeView, "range" | "timeline">;

/** A series laid over the range on show. */
export interface Line {
  series: Series;
  /** 0 at the start of the range and 1 at its end; samples beyond the ends lie outside that. */
  xs: number[];
  values: (number | null)[];
  /** Where rows are missing because they were collected, in the same measure. */
  gone?: { from: number; to: number };
  loading: boolean;
  error?: string;
}

export interface Point {
  x: number;
  value: number;
}

export function layOut(series: Series, trace: Trace | undefined, view: Axis): Line {
  const { range, timeline } = view;
  if (trace?.query.timeline !== timeline.name) return { series, xs: [], values: [], loading: true };
  const start = fractionOf(trace.query.start, range);
  const span = Number(spanOf(range));
  const xs = trace.times.map((offset) => start + offset / span);
  const [lost] = trace.collected ?? [];
  const place = (time: string) => fractionOf(BigInt(time), range);
  const gone = lost && { from: place(lost.start), to: place(lost.end) };
  return { series, xs, gone, values: trace.values, loading: false, error: trace.error };
}

/** The least and the greatest value, or nothing if there is no value. */
export function extentOf(lines: Line[]): Extent | undefined {
  let [min, max] = [Infinity, -Infinity];
  for (const value of lines.flatMap((line) => line.values)) {
    if (value === null) continue;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }
  return min <= max ? { min, max } : undefined;
}

// Programs log the largest double for "unknown", and unset memory reads as the smallest.
// Between these two, an axis' arithmetic neither overflows nor underflows.
const HUGE = 1e307;
const TINY = 1e-290;

function drawable(value: number): number {
  return Math.abs(value) < TINY ? 0 : Math.min(HUGE, Math.max(-HUGE, value));
}

/** Leaves air above and below the lines, and gives a flat line a height to sit in. */
export function withMargin(extent: Extent): Extent {
  const [min, max] = [drawable(extent.min), drawable(extent.max)];
  const size = Math.max(Math.abs(min), Math.abs(max));
  const flat = max - min <= size * 1e-13;
  const margin = flat ? size / 10 || 1 : (max - min) * 0.06;
  return { min: min - margin, max: max + margin };
}

export function heightOf(value: number, { min, max }: Extent): number {
  return (drawable(value) - min) / (max - min);
}

function pointAt(line: Line, index: number): Point | undefined {
  const [x, value] = [line.xs[index], line.values[index]];
  return x === undefined || value === undefined || value === null ? undefined : { x, value };
}

/** Absorbs the rounding of a sample that is exactly at the time asked for. */
const SAME_X = 1e-12;

/** The last sample at or before `x`: the one that the message panel would show. */
export function latestPoint(line: Line, x: number): Point | undefined {
  return pointAt(
    line,
    line.xs.findLastIndex((at) => at <= x + SAME_X),
  );
}

export function nearestPoint(line: Line, x: number): Point | undefined {
  const before = line.xs.findLastIndex((at) => at <= x);
  const distance = (index: number) => Math.abs((line.xs[index] ?? Infinity) - x);
  return pointAt(line, distance(before) <= distance(before + 1) ? before : before + 1);
}
