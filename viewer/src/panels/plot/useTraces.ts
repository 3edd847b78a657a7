import { describeError, fetchSamples } from "../../api/client";
import { stringifyExact } from "../../api/json";
import type { Recording, Samples, SeriesQuery } from "../../api/types";
import { type Series, seriesId } from "../../state/series";
import type { TimeView } from "../../state/timeView";
import { useQuery } from "../../state/useQuery";

/** A series' samples, with the query that their times are relative to. */
export interface Trace extends Samples {
  query: SeriesQuery;
  error?: string;
}

interface TraceRequest {
  id: string;
  query: SeriesQuery;
  version: string | undefined;
}

type Traces = ReadonlyMap<string, Trace & { fingerprint?: string }>;

/** One series after another: each may fail alone, and the plot has one request in flight. */
async function loadTraces(requests: TraceRequest[], signal: AbortSignal, previous?: Traces) {
  const traces = new Map<string, Trace & { fingerprint?: string }>();
  for (const request of requests) {
    const { id, query } = request;
    const fingerprint = stringifyExact(request);
    const known = previous?.get(id);
    try {
      const samples =
        known?.fingerprint === fingerprint ? known : await fetchSamples(query, signal);
      traces.set(id, { ...samples, query, fingerprint });
    } catch (error) {
      traces.set(id, { times: [], values: [], query, error: describeError(error) });
    }
  }
  return traces;
}

/** The last samples fetched for each series, by its id. They may lag behind `view`. */
export function useTraces(
  recording: Recording,
  series: Series[],
  view: TimeView,
  buckets: number,
): ReadonlyMap<string, Trace> | undefined {
  const requests = series.map(({ topic, path, stepped }) => ({
    id: seriesId({ topic, path, stepped }),
    query: {
      recording: recording.id,
      topic,
      path,
      timeline: view.timeline.name,
      start: view.range.start,
      end: view.range.end,
      buckets,
    },
    version: recording.topics.find(({ name }) => name === topic)?.version,
  }));
  return useQuery(buckets > 0 ? requests : undefined, loadTraces)?.answer;
}
