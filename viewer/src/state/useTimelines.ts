import { fetchTimelines } from "../api/timelines";
import type { Timeline } from "../api/types";
import { stretchToHold } from "./timeRange";
import { useQuery } from "./useQuery";
import { useStable } from "./useStable";

/**
 * Adds to the timelines that the index knows what the server finds of the chosen one by reading.
 * `names` also has those that are measured only once they are chosen.
 */
export function useTimelines(indexed: Timeline[], recording: string, chosen: string | undefined) {
  const timeline = chosen === "log_time" ? undefined : chosen;
  const outcome = useQuery(
    indexed.length > 0 ? { recording, timeline } : undefined,
    fetchTimelines,
  );
  const survey = outcome?.request.recording === recording ? outcome.answer : undefined;
  const ends = outcome?.request.timeline === timeline ? survey?.ends : undefined;

  const byName = new Map(indexed.map((one) => [one.name, one]));
  if (ends && timeline !== undefined) {
    const known = byName.get(timeline) ?? { ...ends, name: timeline, kind: "timestamp" };
    const now = ends.now < ends.end ? ends.now : undefined;
    byName.set(timeline, { ...known, ...stretchToHold(known, ends), now });
  }
  const names = new Set([...indexed.map(({ name }) => name), ...(survey?.builtIn ?? [])]);
  return { timelines: useStable([...byName.values()]), names: [...names] };
}
