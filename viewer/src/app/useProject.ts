import { fetchViews, type MetricsView } from "../api/metrics";
import type { Recording } from "../api/types";
import { useQuery } from "../state/useQuery";
import type { Server } from "../state/useServer";

/** Stands in for the picked recording where there are only metrics views to look at. */
export const NO_RECORDING: Recording = { id: "", name: "", labels: {}, timelines: [], topics: [] };

export interface Project {
  hasViews: boolean;
  /** Whether the views are worth showing while there is no topic. */
  standsAlone: boolean;
}

/** Asks again on reconnecting, since a restarted server may have another project. */
export function useProject({ state, unreachable }: Server): Project {
  const connected = state !== undefined && !unreachable;
  const views = useQuery({ connected }, async (_, signal, previous: MetricsView[] | undefined) =>
    connected ? fetchViews(signal) : (previous ?? []),
  )?.answer;
  const hasViews = views !== undefined && views.length > 0;
  // With a source, a view that has not loaded probably waits for its topic.
  const anyLoaded = views?.some(({ connector }) => connector !== null) ?? false;
  return { hasViews, standsAlone: anyLoaded || (hasViews && state?.sources.length === 0) };
}
