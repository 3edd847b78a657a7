import { type Asker, readExact, readJson } from "./asker";
import type { CollectedSpan } from "./types";

/** A dimension or a measure. */
export interface MetricsField {
  name: string;
  display_name: string | null;
  description: string | null;
  format_preset: string | null;
  format_d3: string | null;
}

export interface MetricsView {
  name: string;
  display_name: string | null;
  description: string | null;
  /** Null if no version of the view has loaded. It then has only a name and an error. */
  connector: string | null;
  timeseries: string | null;
  smallest_time_grain: string | null;
  dimensions: MetricsField[];
  measures: MetricsField[];
  warnings: string[];
  error: string | null;
}

/** Timestamps and numbers that are not finite come as text. */
export type Cell = null | boolean | number | bigint | string;
export type MetricsRow = Record<string, Cell>;

export interface MetricsQuery {
  view: string;
  measures?: string[];
  dimensions?: string[];
  grain?: string;
  time_range?: { last: string };
  /** All of the list must hold. */
  where?: { or: MetricsRow[] }[];
  compare?: boolean;
  fill?: boolean;
  sort?: { name: string; desc: boolean }[];
  limit?: number;
}

/** In nanoseconds, and null where it is open. The end is left out. */
export interface MetricsRange {
  start: string | null;
  end: string | null;
}

export interface MetricsAnswer {
  rows: MetricsRow[];
  time_range: MetricsRange;
  cache: { enabled: boolean; hit: boolean; key_age_seconds: number | null };
  warnings: string[];
  /** Only if the query met such spans. */
  collected?: CollectedSpan[];
}

/** There are none without a project. */
export async function fetchViews(server: Asker): Promise<MetricsView[]> {
  return (await server.ask("/api/metrics/views", undefined, readJson<{ views: MetricsView[] }>))
    .views;
}

export function fetchMetrics(query: MetricsQuery, server: Asker) {
  return server.ask("/api/metrics", query, readExact<MetricsAnswer>);
}

/** From a view's first time to just past its last, and null if no row has a time. */
export async function fetchViewTimes(view: string, server: Asker): Promise<MetricsRange> {
  type Answer = Record<"min" | "max", string | null>;
  const { min, max } = await server.ask("/api/metrics/time_range", { view }, readJson<Answer>);
  return { start: min, end: max === null ? null : String(BigInt(max) + 1n) };
}
