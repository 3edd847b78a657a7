import type { Asker } from "../api/asker";
import { fetchHistogram } from "../api/client";
import type { HistogramQuery, Time, Timeline, TimeRange } from "../api/types";
import { clampTime } from "./timeRange";

export type Direction = 1 | -1;

/** Whose messages count: a topic's, or without one a whole recording's. */
export type Scope = Pick<HistogramQuery, "recording" | "topic">;

const BUCKETS = 4096;
/** An exact count may read every chunk in its range, so the search starts close and widens. */
const FIRST_REACH = { timestamp: 50_000_000n, duration: 50_000_000n, sequence: 16n };
const WIDENING = 16n;

/** The time of the nearest message after `from`, or before it, if there is one. */
export async function findNeighbour(
  scope: Scope,
  timeline: Timeline,
  from: Time,
  direction: Direction,
  server: Asker,
): Promise<Time | undefined> {
  async function nearestIn(range: TimeRange): Promise<Time | undefined> {
    const query = { ...scope, ...range, timeline: timeline.name, buckets: BUCKETS, exact: true };
    const { start, width, counts } = await fetchHistogram(query, server);
    const index = direction > 0 ? counts.findIndex(Boolean) : counts.findLastIndex(Boolean);
    if (index < 0) return undefined;
    const first = start + BigInt(index) * width;
    if (width === 1n) return first;
    return nearestIn({ start: clampTime(first, range), end: clampTime(first + width - 1n, range) });
  }

  const sign = BigInt(direction);
  const edge = direction > 0 ? timeline.end : timeline.start;
  let searched = from;
  for (let reach = FIRST_REACH[timeline.kind]; (edge - searched) * sign > 0n; reach *= WIDENING) {
    const [near, far] = [searched + sign, clampTime(searched + sign * reach, timeline)];
    const found = await nearestIn(
      direction > 0 ? { start: near, end: far } : { start: far, end: near },
    );
    if (found !== undefined) return found;
    searched = far;
  }
  return undefined;
}
