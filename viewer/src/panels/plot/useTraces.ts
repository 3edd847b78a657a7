import { type Asker, describeError } from "../../api/asker";
import { type BandsAnswer, fetchBands, fetchLine, type LineAnswer } from "../../api/plot";
import type { Recording, SeriesQuery } from "../../api/types";
import { type Series, seriesId } from "../../state/series";
import type { TimeView } from "../../state/timeView";
import { useQuery } from "../../state/useQuery";

/** A series' samples, with the query that their times are relative to. */
export interface Trace {
  query: SeriesQuery;
  answer?: LineAnswer | BandsAnswer;
  error?: string;
}

interface TraceRequest {
  id: string;
  stepped: boolean;
  query: SeriesQuery;
}

/** Each series may fail alone. */
async function loadTraces(requests: TraceRequest[], server: Asker) {
  async function load({ id, stepped, query }: TraceRequest): Promise<[string, Trace]> {
    try {
      return [id, { query, answer: await (stepped ? fetchBands : fetchLine)(query, server) }];
    } catch (error) {
      return [id, { query, error: describeError(error) }];
    }
  }
  return new Map(await Promise.all(requests.map(load)));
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
    stepped,
    query: {
      recording: recording.id,
      topic,
      path,
      timeline: view.timeline.name,
      start: view.range.start,
      end: view.range.end,
      buckets,
    },
  }));
  return useQuery(buckets > 0 ? requests : undefined, loadTraces)?.answer;
}
