import type { Cell, MetricsQuery } from "../../api/metrics";
import type { Filter } from "./settings";

/** A layout is plain JSON, so a wide integer is kept as text, which the server reads exactly. */
export function filterOn(dimension: string, value: Cell): Filter {
  return { dimension, value: typeof value === "bigint" ? String(value) : value };
}

function isSame(a: Filter, b: Filter): boolean {
  return a.dimension === b.dimension && a.value === b.value;
}

export function hasFilter(filters: Filter[], filter: Filter): boolean {
  return filters.some((other) => isSame(other, filter));
}

export function toggleFilter(filters: Filter[], filter: Filter): Filter[] {
  const others = filters.filter((other) => !isSame(other, filter));
  return others.length < filters.length ? others : [...filters, filter];
}

/** A row must have one of the chosen values of each dimension that has any. */
export function whereOf(filters: Filter[]): MetricsQuery["where"] {
  return [...Map.groupBy(filters, ({ dimension }) => dimension)].map(([dimension, chosen]) => ({
    or: chosen.map(({ value }) => ({ [dimension]: value })),
  }));
}
