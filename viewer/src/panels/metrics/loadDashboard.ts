import { type Asker, describeError } from "../../api/asker";
import {
  fetchMetrics,
  fetchViewTimes,
  type MetricsAnswer,
  type MetricsField,
  type MetricsQuery,
  type MetricsRange,
  type MetricsRow,
  type MetricsView,
} from "../../api/metrics";
import { whereOf } from "./filters";
import { chooseGrain, type Grain } from "./periods";
import type { MetricsSettings } from "./settings";

const TOP_VALUES = 8;

export interface DashboardRequest extends Omit<MetricsSettings, "view" | "measure"> {
  view: MetricsView;
  measure: MetricsField;
}

/** Since the epoch. The end is left out. */
export interface Span {
  startMs: number;
  endMs: number;
}

export interface Series extends Span {
  grain: Grain;
  /** One for each grain, in order. */
  points: { timeMs: number; row: MetricsRow }[];
}

export interface Ranking {
  dimension: MetricsField;
  rows: MetricsRow[];
  hasMore: boolean;
  error?: string;
}

export interface Dashboard {
  totals: MetricsRow;
  /** Left out if no row has a time. */
  series: Series | undefined;
  rankings: Ranking[];
  /** All that the above came from, for what they say of the cache and of faults. */
  answers: MetricsAnswer[];
}

function spanOf({ start, end }: MetricsRange): Span | undefined {
  const millisecondsOf = (nanos: string) => Number(BigInt(nanos) / 1000n) / 1000;
  if (start === null || end === null) return undefined;
  return { startMs: millisecondsOf(start), endMs: millisecondsOf(end) };
}

/** Asks one question after another, as the server answers only one at a time. */
export async function loadDashboard(
  { view, measure, last, grain: wantedGrain, compare, filters }: DashboardRequest,
  server: Asker,
): Promise<Dashboard> {
  const answers: MetricsAnswer[] = [];
  // Each stays relative: the cache would keep an answer for every absolute range that went by.
  const range = last === undefined ? undefined : { last };
  async function ask(query: Partial<MetricsQuery>): Promise<MetricsAnswer> {
    const shared = { view: view.name, time_range: range, compare, where: whereOf(filters) };
    const answer = await fetchMetrics({ ...shared, ...query }, server);
    answers.push(answer);
    return answer;
  }

  const totals = await ask({});

  async function loadSeries(timeseries: string): Promise<Series | undefined> {
    const span = spanOf(range ? totals.time_range : await fetchViewTimes(view.name, server));
    if (!span) return undefined;
    const grain = chooseGrain(span.endMs - span.startMs, wantedGrain, view.smallest_time_grain);
    const { rows, time_range } = await ask({
      measures: [measure.name],
      grain: grain.period,
      fill: true,
    });
    const points = rows.map((row) => ({ timeMs: Date.parse(String(row[timeseries])), row }));
    return { ...(spanOf(time_range) ?? span), grain, points };
  }

  async function loadRanking(dimension: MetricsField): Promise<Ranking> {
    try {
      const { rows } = await ask({
        measures: [measure.name],
        dimensions: [dimension.name],
        // Without its own filters, a list still offers the values that could be added to them.
        where: whereOf(filters.filter((filter) => filter.dimension !== dimension.name)),
        sort: [{ name: measure.name, desc: true }],
        limit: TOP_VALUES + 1,
      });
      return { dimension, rows: rows.slice(0, TOP_VALUES), hasMore: rows.length > TOP_VALUES };
    } catch (error) {
      // One dimension with too many values need not take the others with it.
      return { dimension, rows: [], hasMore: false, error: describeError(error) };
    }
  }

  const series = view.timeseries === null ? undefined : await loadSeries(view.timeseries);
  const rankings: Ranking[] = [];
  for (const dimension of view.dimensions) {
    if (dimension.name !== view.timeseries) rankings.push(await loadRanking(dimension));
  }
  return { totals: totals.rows[0] ?? {}, series, rankings, answers };
}
