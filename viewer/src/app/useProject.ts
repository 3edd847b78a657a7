import { fetchViews } from "../api/metrics";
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

export function useProject({ state }: Server): Project {
  const views = useQuery("views", (_, server) => fetchViews(server), { slow: true })?.answer;
  const hasViews = views !== undefined && views.length > 0;
  // With a source, a view that has not loaded probably waits for its topic.
  const anyLoaded = views?.some(({ connector }) => connector !== null) ?? false;
  return { hasViews, standsAlone: anyLoaded || (hasViews && state?.sources.length === 0) };
}
