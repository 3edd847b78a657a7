import type { Series } from "../../state/series";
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
