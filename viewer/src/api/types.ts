/** A value on a timeline: nanoseconds, or steps on a sequence. */
export type Time = bigint;

/** Both ends are included. */
export interface TimeRange {
  start: Time;
  end: Time;
}

export interface Timeline extends TimeRange {
  name: string;
  kind: "timestamp" | "duration" | "sequence";
  /** Where the newest data stands, if that is before the end. */
  now?: Time;
}

export interface Topic {
  name: string;
  /** The schema's name; empty if there is none. */
  schema: string;
  encoding: string;
  count: number;
  static: boolean;
  /** Whether its last messages are kept for whoever comes late. */
  latched: boolean;
  /** What it keeps in memory, apart from rows that can be read again. */
  bytes: number;
}

export interface Recording {
  id: string;
  name: string;
  labels: Record<string, string>;
  /** Only those with known bounds, `log_time` first. */
  timelines: Timeline[];
  topics: Topic[];
}

export type SourceState =
  "connecting" | "reconnecting" | "dropping" | "following" | "finished" | "unfinished" | "failed";

export interface Source {
  path: string;
  state: SourceState;
  /** How many messages a server left out, as the connection was too slow. */
  dropped?: number;
  /** Only while it is written by a recorder that may hold messages back. */
  lag?: {
    /** When rows last came, in nanoseconds since the epoch. */
    since: string;
    advice: string;
  };
}

/** Times at which a topic's rows were given up. */
export interface CollectedSpan {
  recording: string;
  topic: string;
  timeline: string;
  start: string;
  end: string;
}

export interface Problem {
  /** A topic or a file. */
  subject: string;
  message: string;
  count: number;
}

export interface ServerState {
  sources: Source[];
  problems: Problem[];
  recordings: Recording[];
  collected: CollectedSpan[];
}

export interface Field {
  name: string;
  kind: "number" | "boolean" | "string" | "bytes" | "struct" | "list" | "null";
  type: string;
  /** A struct's members, or a list's one item. */
  children: Field[];
}

/** The way from a message to a value inside it: member names and list indexes. */
export type FieldPath = readonly (string | number)[];

/** JSON in which an integer that a double cannot hold is a bigint. */
export type Value = null | boolean | number | bigint | string | Value[] | Struct;

export interface Struct {
  [name: string]: Value;
}

export interface TopicAddress {
  recording: string;
  topic: string;
}

export interface SeriesQuery extends TopicAddress, TimeRange {
  path: FieldPath;
  timeline: string;
  buckets: number;
}

export interface Samples {
  /** Offsets from the query's start, ascending. They may repeat and may leave its range. */
  times: number[];
  /** A null breaks the line. */
  values: (number | null)[];
  /** Only if the range meets such spans. */
  collected?: CollectedSpan[];
}

export interface HistogramQuery extends TimeRange {
  recording: string;
  /** Left out for all. */
  topic?: string;
  timeline: string;
  buckets: number;
  exact?: boolean;
}

/** Bucket `i` counts the rows from `start + i * width`, up to the next bucket. */
export interface Histogram {
  start: Time;
  width: Time;
  counts: number[];
  exact: boolean;
}

export interface MessageQuery extends TopicAddress {
  timeline: string;
  /** Left out for the newest message. */
  at?: Time;
}

export interface MessageAnswer {
  message: Struct | null;
  time: Time | null;
  static: boolean;
  /** Why the message could not be decoded; `raw` then holds its bytes as base64. */
  error: string | null;
  raw?: string | null;
}

export interface SqlResult {
  columns: { name: string; type: string }[];
  rows: Struct[];
  truncated: boolean;
  /** Only if the query met such spans. */
  collected?: CollectedSpan[];
}
