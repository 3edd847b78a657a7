import type { SqlResult, Time, Timeline, Value } from "../../api/types";
import { type Extent, extentOf, heightOf, withMargin } from "../../state/extent";
import { PIXELS_PER_DIGIT, type Tick, timeTicks, valueTicks } from "../../state/ticks";
import { formatDate } from "../../state/timeFormat";
import { fractionOf, stretchToHold } from "../../state/timeRange";
import { truncate } from "../../ui/format";
import { cellText } from "./cellText";

const LONGEST_LABEL = 16;

/** The first column, laid along the bottom. */
export interface Across {
  title: string;
  /** Each row's place from 0 to 1, or null if it has none. */
  places: (number | null)[];
  ticks: (width: number) => Tick[];
  /** Whether the rows are categories, which get bars instead of lines. */
  bars: boolean;
}

export interface ChartData {
  across: Across;
  series: { name: string; values: (number | null)[] }[];
  extent: Extent;
}

function toNumber(value: Value | undefined): number | null {
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : null;
}

function toTime(value: Value): Time | null {
  const [, whole, fraction = ""] = String(value).match(/^(.*?)(?:\.(\d{1,9}))?Z$/) ?? [];
  const milliseconds = Date.parse(`${whole}Z`);
  if (whole === undefined || Number.isNaN(milliseconds)) return null;
  return BigInt(milliseconds) * 1_000_000n + BigInt(fraction.padEnd(9, "0"));
}

function acrossTimes(name: string, values: Value[]): Across | undefined {
  const times = values.map(toTime);
  const instants = times.flatMap((time) => (time === null ? [] : { start: time, end: time }));
  if (instants.length === 0) return undefined;
  const timeline: Timeline = { name, kind: "timestamp", ...instants.reduce(stretchToHold) };
  return {
    title: `${name} from ${formatDate(timeline.start)}`,
    places: times.map((time) => (time === null ? null : fractionOf(time, timeline))),
    ticks: (width) => timeTicks(timeline, timeline, width),
    bars: false,
  };
}

function acrossNumbers(title: string, values: Value[]): Across | undefined {
  const numbers = values.map(toNumber);
  const found = extentOf(numbers);
  if (!found) return undefined;
  const extent = withMargin(found);
  return {
    title,
    places: numbers.map((value) => (value === null ? null : heightOf(value, extent))),
    // Labels side by side need about three times the room of labels above each other.
    ticks: (width) => valueTicks(extent, width / 3),
    bars: false,
  };
}

function acrossCategories(title: string, values: Value[]): Across {
  const all = values.map((value, row) => ({
    at: (row + 0.5) / values.length,
    label: truncate(cellText(value), LONGEST_LABEL),
  }));
  const room = (Math.max(...all.map(({ label }) => label.length)) + 2) * PIXELS_PER_DIGIT;
  return {
    title,
    places: all.map(({ at }) => at),
    ticks: (width) => all.filter((_, row) => row % Math.ceil((all.length * room) / width) === 0),
    bars: true,
  };
}

/** The numeric columns after the first, against it. Nothing if there is none. */
export function toChartData({
  columns: [first, ...others],
  rows,
}: SqlResult): ChartData | undefined {
  const series = others
    .map(({ name }) => ({ name, values: rows.map((row) => toNumber(row[name])) }))
    .filter(({ values }) => values.some((value) => value !== null));
  const extent = extentOf(series.flatMap(({ values }) => values));
  if (!first || !extent) return undefined;
  const keys = rows.map((row) => row[first.name] ?? null);
  const measured = first.type === "timestamp" ? acrossTimes : acrossNumbers;
  const across = measured(first.name, keys) ?? acrossCategories(first.name, keys);
  const fromZero = { min: Math.min(0, extent.min), max: Math.max(0, extent.max) };
  return { across, series, extent: withMargin(across.bars ? fromZero : extent) };
}
