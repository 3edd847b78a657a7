import type { Series } from "../../state/series";
import { fractionOf, spanOf } from "../../state/timeRange";
import type { TimeView } from "../../state/timeView";
import type { Trace } from "./useTraces";

/** What of a view decides the picture. The cursor does not, so playing redraws nothing. */
export type Axis = Pick<TimeView, "range" | "timeline">;

/**
 * A series laid over the range on show. Positions are 0 at the start of the range and 1 at its end;
 * what is beyond the ends lies outside that.
 */
interface Placed {
  series: Series;
  /** Where rows are missing because they were collected. */
  gone?: { from: number; to: number };
  static?: boolean;
  loading: boolean;
  error?: string;
}

export interface Line extends Placed {
  xs: number[];
  /** Null where the line breaks. */
  values: (number | null)[];
}

export interface Lane extends Placed {
  /** In order. There is none where the field has no value. */
  bands: Band[];
}

export interface Band {
  from: number;
  to: number;
  /** Whether `to` is only where the answer ends. */
  open: boolean;
  /** Several if they take turns within pixels, and none if there are too many to list. */
  states: string[];
}

export interface Point {
  x: number;
  value: number;
}

export function isLane(placed: Line | Lane): placed is Lane {
  return "bands" in placed;
}

export function layOut(series: Series, trace: Trace | undefined, view: Axis): Line | Lane {
  const { range, timeline } = view;
  const blank = series.stepped ? { series, bands: [] } : { series, xs: [], values: [] };
  if (trace?.query.timeline !== timeline.name) return { ...blank, loading: true };
  const { query, answer, error } = trace;
  if (!answer) return { ...blank, loading: false, error };

  const start = fractionOf(query.start, range);
  const span = Number(spanOf(range));
  const xs = Array.from(answer.times, (offset) => start + offset / span);
  const [lost] = answer.collected ?? [];
  const place = (time: string) => fractionOf(BigInt(time), range);
  const gone = lost && { from: place(lost.start), to: place(lost.end) };
  const placed = { series, gone, static: answer.static, loading: false };
  if ("values" in answer) {
    const values = Array.from(answer.values, (value) => (Number.isNaN(value) ? null : value));
    return { ...placed, xs, values };
  }
  const end = fractionOf(query.end, range);
  const bands = answer.states.flatMap((states, index) => {
    const [from = end, to] = [xs[index], xs[index + 1]];
    return states ? [{ from, to: to ?? end, open: to === undefined, states }] : [];
  });
  return { ...placed, bands };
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

/** The band in force at `x`. */
export function bandAt(lane: Lane, x: number): Band | undefined {
  const band = lane.bands.findLast(({ from }) => from <= x + SAME_X);
  return band && (x + SAME_X < band.to || band.open) ? band : undefined;
}

/** As bandAt(), but a band too narrow to point at is found from `reach` away. */
export function bandNear(lane: Lane, x: number, reach: number): Band | undefined {
  const distance = ({ from, to }: Band) => Math.abs((from + to) / 2 - x);
  const [nearest] = lane.bands
    .filter((band) => band.to - band.from < reach && distance(band) <= reach)
    .sort((a, b) => distance(a) - distance(b));
  return nearest ?? bandAt(lane, x);
}
