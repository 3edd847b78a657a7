import type { Asker } from "./asker";
import { type PackedArray, readBundle } from "./bundle";
import type { CollectedSpan, SeriesQuery } from "./types";

/** In place of a band's count of states. */
const CROWDED = 255;

interface OverTime {
  static: boolean;
  /** Only if the range meets such spans. */
  collected?: CollectedSpan[];
  /** Offsets from the query's start, ascending. They may repeat and may leave its range. */
  times: Float64Array;
}

export interface LineAnswer extends OverTime {
  /** NaN breaks the line. */
  values: Float64Array;
}

/** A band lasts from its time to the next one's. */
export interface BandsAnswer extends OverTime {
  /** Each band's: null where the field has no value, and none where it has too many to list. */
  states: (string[] | null)[];
}

interface Wire extends Omit<OverTime, "times"> {
  times: PackedArray<Float64Array>;
}

interface WireLine extends Wire {
  values: PackedArray<Float64Array>;
}

interface WireBands extends Wire {
  labels: string[];
  counts: PackedArray<Uint8Array>;
  states: PackedArray<Uint32Array>;
}

export function fetchLine(query: SeriesQuery, server: Asker): Promise<LineAnswer> {
  return server.ask("/api/plot/line", query, (body) => {
    const wire = readBundle(body) as WireLine;
    return { ...wire, times: wire.times.values, values: wire.values.values };
  });
}

export function fetchBands(query: SeriesQuery, server: Asker): Promise<BandsAnswer> {
  return server.ask("/api/plot/bands", query, (body) => {
    const { labels, counts, ...wire } = readBundle(body) as WireBands;
    let taken = 0;
    const states = Array.from(counts.values, (count) => {
      if (count === 0) return null;
      if (count === CROWDED) return [];
      taken += count;
      const indexes = wire.states.values.subarray(taken - count, taken);
      return Array.from(indexes, (index) => labels[index] ?? "").sort();
    });
    return { ...wire, times: wire.times.values, states };
  });
}
