import { type Asker, readJson } from "./asker";
import type { Time, TimeRange } from "./types";

export interface TimelineSurvey {
  builtIn: string[];
  /** Of the timeline that was asked about, if any row is on it. */
  ends: (TimeRange & { now: Time }) | null;
}

export function fetchTimelines(query: { recording: string; timeline?: string }, server: Asker) {
  type Wire = { built_in: string[]; ends: Record<"start" | "end" | "now", string> | null };
  return server.ask("/api/timelines", query, (body): TimelineSurvey => {
    const { built_in: builtIn, ends } = readJson<Wire>(body);
    const times = ends && {
      start: BigInt(ends.start),
      end: BigInt(ends.end),
      now: BigInt(ends.now),
    };
    return { builtIn, ends: times };
  });
}
