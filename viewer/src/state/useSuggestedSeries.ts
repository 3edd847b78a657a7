import { useEffect } from "react";
import type { Asker } from "../api/asker";
import { fetchFields } from "../api/client";
import type { Topic } from "../api/types";
import { ORIGINS, type Suggestion, suggestFor } from "./suggestion";
import { useQuery } from "./useQuery";
import type { Action } from "./workspace";

/** Bounds the requests that a recording with hundreds of topics and no numbers causes. */
const TOPICS_EXAMINED = 16;

function mayBeImu(topic: Topic): boolean {
  return /(^|[^a-z])imu/i.test(`${topic.name} ${topic.schema}`);
}

/** The topics worth a look, best first, and only the busiest of each schema. */
function candidates(topics: Topic[], origin: Suggestion["origin"] | undefined): Topic[] {
  if (origin === "imu") return [];
  const ranked = topics
    .filter((topic) => !topic.static && topic.count > 0)
    .filter((topic) => origin === undefined || origin === "none" || mayBeImu(topic))
    .sort((a, b) => Number(mayBeImu(b)) - Number(mayBeImu(a)) || b.count - a.count);
  const bySchema = Map.groupBy(ranked, (topic) => topic.schema || topic);
  return [...bySchema.values()].flatMap((alike) => alike.slice(0, 1)).slice(0, TOPICS_EXAMINED);
}

interface Request {
  recording: string;
  topics: string[];
}

async function findSuggestion({ recording, topics }: Request, server: Asker) {
  const found: Suggestion[] = [];
  for (const topic of topics) {
    const suggestion = suggestFor(topic, await fetchFields({ recording, topic }, server));
    if (suggestion.origin === "imu") return suggestion;
    found.push(suggestion);
  }
  return found.sort((a, b) => ORIGINS.indexOf(a.origin) - ORIGINS.indexOf(b.origin))[0];
}

function isBetter({ origin }: Suggestion, current: Suggestion | undefined): boolean {
  if (!current) return true;
  return origin !== current.origin && (origin === "imu" || current.origin === "none");
}

/** Looks for something sensible to plot as topics appear. Only an IMU replaces earlier numbers. */
export function useSuggestedSeries(
  recording: string,
  eligible: Topic[],
  current: Suggestion | undefined,
  dispatchTo: (recording: string, action: Action) => void,
): void {
  const topics = candidates(eligible, current?.origin).map((topic) => topic.name);
  const request = topics.length > 0 ? { recording, topics } : undefined;
  const outcome = useQuery(request, findSuggestion, { slow: true });
  const suggestion = outcome?.request.recording === recording ? outcome.answer : undefined;

  const improves = suggestion && isBetter(suggestion, current);
  useEffect(() => {
    if (suggestion && improves) dispatchTo(recording, { type: "suggestSeries", suggestion });
  }, [recording, suggestion, improves, dispatchTo]);
}
