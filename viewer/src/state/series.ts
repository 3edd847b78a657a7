import * as v from "valibot";
import type { FieldPath } from "../api/types";
import { fieldId } from "./fields";

/** A field that can be plotted. */
export interface SeriesSource {
  topic: string;
  path: FieldPath;
  /** Whether the value holds until the next sample, as a state does. It shows as bands. */
  stepped: boolean;
}

export interface Series extends SeriesSource {
  /** An index into the palette. It stays the same while other series come and go. */
  color: number;
}

export const INDEX = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export const SERIES_SOURCE = v.object({
  topic: v.string(),
  path: v.pipe(v.array(v.union([v.string(), INDEX])), v.nonEmpty()),
  stepped: v.optional(v.boolean(), false),
});

export function seriesId({ topic, path }: SeriesSource): string {
  return fieldId(topic, path);
}

export function withSeries(series: Series[], source: SeriesSource & { color?: number }): Series[] {
  if (series.some((one) => seriesId(one) === seriesId(source))) return series;
  const taken = new Set(series.map((one) => one.color));
  let free = 0;
  while (taken.has(free)) free += 1;
  const { topic, path, stepped, color = free } = source;
  return [...series, { topic, path, stepped, color }];
}

export function toggleSeries(series: Series[], source: SeriesSource): Series[] {
  const others = series.filter((one) => seriesId(one) !== seriesId(source));
  return others.length < series.length ? others : withSeries(series, source);
}
