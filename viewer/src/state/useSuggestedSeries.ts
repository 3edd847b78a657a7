import { useEffect } from "react";
import { fetchFields } from "../api/client";
import type { Recording, Topic } from "../api/types";
import { isOutsideLists, type Leaf, measuredLeaves } from "./fields";
import { useQuery, useSlowVersion } from "./useQuery";
import type { Dispatch, Suggestion, Workspace } from "./workspace";

const SERIES_SUGGESTED = 3;

/** Bounds the requests that a recording with hundreds of topics and no numbers causes. */
const TOPICS_EXAMINED = 16;

function mayBeImu(topic: Topic): boolean {
  return /(^|[^a-z])imu/i.test(`${topic.name} ${topic.schema}`);
}

/** The topics worth a look, best first, and only the busiest of each schema. */
function candidates(topics: Topic[], origin: Workspace["seriesOrigin"]): Topic[] {
  if (origin === "user" || origin === "imu") return [];
  const ranked = topics
    .filter((topic) => !topic.static && topic.count > 0)
    .filter((topic) => origin === undefined || mayBeImu(topic))
    .sort((a, b) => Number(mayBeImu(b)) - Number(mayBeImu(a)) || b.count - a.count);
  const bySchema = Map.groupBy(ranked, (topic) => topic.schema || topic);
  return [...bySchema.values()].flatMap((alike) => alike.slice(0, 1)).slice(0, TOPICS_EXAMINED);
}

function suggest(origin: Suggestion["origin"], topic: string, leaves: Leaf[]) {
  const sources = leaves
    .slice(0, SERIES_SUGGESTED)
    .map(({ path }) => ({ topic, path, stepped: false }));
  return sources.length > 0 ? { origin, topic, sources } : undefined;
}

interface Request {
  recording: string;
  topics: string[];
}

async function findSuggestion({ recording, topics }: Request, signal: AbortSignal) {
  let plain: Suggestion | undefined;
  // An index in a list need not mean the same thing in every message, so lists come last.
  let listed: Suggestion | undefined;
  for (const topic of topics) {
    const leaves = measuredLeaves(await fetchFields({ recording, topic }, signal));
    const numbers = leaves.filter(({ field }) => field.kind === "number");
    const acceleration = numbers.filter(({ path }) => path[0] === "linear_acceleration");
    if (acceleration.length > 0) return suggest("imu", topic, acceleration);
    const outsideLists = numbers.filter(({ path }) => isOutsideLists(path));
    plain ??= suggest("fallback", topic, outsideLists);
    listed ??= suggest("fallback", topic, numbers);
  }
  return plain ?? listed;
}

/** Fills the plot with something sensible as topics appear, until the user chooses for themselves. */
export function useSuggestedSeries(
  recording: Recording,
  origin: Workspace["seriesOrigin"],
  dispatch: Dispatch,
): void {
  const examined = candidates(recording.topics, origin);
  const topics = examined.map((topic) => topic.name);
  const versions = useSlowVersion(topics.join(), examined.map((topic) => topic.version).join());
  const request = topics.length > 0 ? { recording: recording.id, topics, versions } : undefined;
  const suggestion = useQuery(request, findSuggestion)?.answer;

  const improves = origin === undefined || (origin === "fallback" && suggestion?.origin === "imu");
  useEffect(() => {
    if (suggestion && improves) dispatch({ type: "suggestSeries", suggestion });
  }, [suggestion, improves, dispatch]);
}
