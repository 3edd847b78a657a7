import { type Asker, readExact, readJson } from "./asker";
import { readTime } from "./json";
import type {
  Field,
  Histogram,
  HistogramQuery,
  MessageAnswer,
  MessageQuery,
  Recording,
  Samples,
  SeriesQuery,
  ServerState,
  SqlResult,
  Timeline,
  TopicAddress,
} from "./types";

/** The most buckets that the server divides a series into. */
export const MAX_BUCKETS = 8192;

/** `T` as it travels, where some members have another type. */
type Wire<T, Members> = Omit<T, keyof Members> & Members;
type WireTimeline = Wire<Timeline, { start: string; end: string }>;
type WireRecording = Wire<Recording, { timelines: WireTimeline[] }>;
type WireState = Wire<ServerState, { recordings: WireRecording[] }>;
type WireMessage = Wire<MessageAnswer, { time: string | null }>;

function readRecording(wire: WireRecording): Recording {
  return {
    ...wire,
    timelines: wire.timelines.map((timeline) => ({
      ...timeline,
      start: BigInt(timeline.start),
      end: BigInt(timeline.end),
    })),
  };
}

export function fetchState(server: Asker): Promise<ServerState> {
  return server.ask("/api/state", undefined, (body) => {
    const wire = readJson<WireState>(body);
    return { ...wire, recordings: wire.recordings.map(readRecording) };
  });
}

export function fetchFields(address: TopicAddress, server: Asker): Promise<Field[]> {
  return server.ask("/api/fields", address, (body) => readJson<{ fields: Field[] }>(body).fields);
}

export function fetchSamples(query: SeriesQuery, server: Asker): Promise<Samples> {
  return server.ask("/api/series", query, readJson<Samples>);
}

export function fetchHistogram(query: HistogramQuery, server: Asker): Promise<Histogram> {
  return server.ask("/api/histogram", query, (body) => {
    const wire = readJson<Wire<Histogram, { start: string; width: string }>>(body);
    return { ...wire, start: BigInt(wire.start), width: BigInt(wire.width) };
  });
}

export function fetchMessage(query: MessageQuery, server: Asker): Promise<MessageAnswer> {
  return server.ask("/api/message", query, (body) => {
    const wire = readExact<WireMessage>(body);
    return { ...wire, time: readTime(wire.time) };
  });
}

export function runSql(sql: string, server: Asker): Promise<SqlResult> {
  return server.ask("/api/sql", { sql }, readExact<SqlResult>);
}
