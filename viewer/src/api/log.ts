// The route for a text log, which docs/views.md describes.

import { type Asker, readJson } from "./asker";
import { readTime } from "./json";
import type { Time } from "./types";

/** In rising order. */
export const LEVELS = ["debug", "info", "warning", "error", "fatal"] as const;

export type LogLevel = (typeof LEVELS)[number] | "unknown";

export interface LogFilter {
  recording: string;
  topics: string[];
  timeline: string;
  /** The least. Left out for all. */
  level: LogLevel | undefined;
  words: string[];
}

export interface LogRequest {
  filter: LogFilter;
  /** The window starts `offset` matching lines after the first at or after this time. */
  from: Time | undefined;
  offset: number;
  count: number;
  /** Asks for more than an excerpt, of one line. */
  whole?: boolean;
}

export interface LogLine {
  /** Null if it is static. */
  time: Time | null;
  /** How many matching lines of the same time come before it. */
  tie: number;
  topic: string;
  level: LogLevel;
  name: string;
  file: string;
  line: number;
  text: string;
  /** The whole message's bytes, and at which ends `text` lacks some. */
  size: number;
  cut_start: boolean;
  cut_end: boolean;
}

export interface LogWindow {
  total: number;
  matched: number;
  /** How many matching lines come before `from`, and before `lines`. */
  before: number;
  first: number;
  lines: LogLine[];
  /** Where lines were collected. */
  gone: { start: string; end: string } | null;
}

type WireWindow = Omit<LogWindow, "lines"> & {
  lines: (Omit<LogLine, "time"> & { time: string | null })[];
};

export function fetchLog({ filter, ...window }: LogRequest, server: Asker): Promise<LogWindow> {
  return server.ask("/api/log", { ...filter, ...window }, (body) => {
    const wire = readJson<WireWindow>(body);
    const lines = wire.lines.map((line) => ({
      ...line,
      time: readTime(line.time),
    }));
    return { ...wire, lines };
  });
}
