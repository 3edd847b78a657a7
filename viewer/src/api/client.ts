import { parseExact, stringifyExact } from "./json";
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
  Topic,
  TopicAddress,
} from "./types";

/** The most buckets that the server divides a series into. */
export const MAX_BUCKETS = 8192;

/** `T` as it travels, where some members have another type. */
type Wire<T, Members> = Omit<T, keyof Members> & Members;
type WireTimeline = Wire<Timeline, { start: string; end: string }>;
type WireTopic = Wire<Topic, { version: number }>;
type WireRecording = Wire<Recording, { timelines: WireTimeline[]; topics: WireTopic[] }>;
type WireState = Wire<ServerState, { recordings: WireRecording[] }>;
type WireMessage = Wire<MessageAnswer, { time: string | null }>;

/** What was asked for is no longer held. */
export class GoneError extends Error {}

/** The line to show a person for anything that a call here throws. */
export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function send(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch((cause: unknown) => {
    throw new Error("The server is unreachable.", { cause });
  });
  if (response.ok) return response;
  const body: { error?: string } | null = await response.json().catch(() => null);
  const reason = body?.error ?? `The server answered with status ${response.status}.`;
  throw response.status === 410 ? new GoneError(reason) : new Error(reason);
}

/** Throws the server's own words if it refuses. */
export function postRequest(path: string, body: object, signal: AbortSignal): Promise<Response> {
  const headers = { "Content-Type": "application/json" };
  return send(path, { method: "POST", headers, body: stringifyExact(body), signal });
}

async function post(path: string, body: object, signal: AbortSignal): Promise<string> {
  return (await postRequest(path, body, signal)).text();
}

export async function get(path: string, signal: AbortSignal): Promise<string> {
  return (await send(path, { signal, cache: "no-store" })).text();
}

function readRecording(wire: WireRecording): Recording {
  return {
    ...wire,
    timelines: wire.timelines.map((timeline) => ({
      ...timeline,
      start: BigInt(timeline.start),
      end: BigInt(timeline.end),
    })),
    topics: wire.topics.map((topic) => ({ ...topic, version: String(topic.version) })),
  };
}

/** Answers once the server's version differs from `after`, or unchanged after a while. */
export async function pollState(after: string | undefined, signal: AbortSignal) {
  const query = after === undefined ? "" : `?after=${encodeURIComponent(after)}`;
  const wire: WireState = JSON.parse(await get(`/api/state${query}`, signal));
  return { ...wire, recordings: wire.recordings.map(readRecording) } satisfies ServerState;
}

export async function fetchFields(address: TopicAddress, signal: AbortSignal): Promise<Field[]> {
  return JSON.parse(await post("/api/fields", address, signal)).fields;
}

export async function fetchSamples(query: SeriesQuery, signal: AbortSignal): Promise<Samples> {
  return JSON.parse(await post("/api/series", query, signal));
}

export async function fetchHistogram(
  query: HistogramQuery,
  signal: AbortSignal,
): Promise<Histogram> {
  const wire: Wire<Histogram, { start: string; width: string }> = JSON.parse(
    await post("/api/histogram", query, signal),
  );
  return { ...wire, start: BigInt(wire.start), width: BigInt(wire.width) };
}

export async function fetchMessage(
  query: MessageQuery,
  signal: AbortSignal,
): Promise<MessageAnswer> {
  const wire = parseExact(await post("/api/message", query, signal)) as WireMessage;
  return { ...wire, time: wire.time === null ? null : BigInt(wire.time) };
}

export async function runSql(sql: string, signal: AbortSignal): Promise<SqlResult> {
  return parseExact(await post("/api/sql", { sql }, signal)) as SqlResult;
}

/** For an answer that may hold 64-bit integers. */
export async function postExact(path: string, body: object, signal: AbortSignal): Promise<unknown> {
  return parseExact(await post(path, body, signal));
}
