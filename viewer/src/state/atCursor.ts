import type { MessageQuery, Time, Topic } from "../api/types";
import type { TimeView } from "./timeView";

/** Whether the newest data is also the last, so that a query needs no time. */
export function ridesTheEnd({ live, timeline }: TimeView): boolean {
  return live && timeline.now === undefined;
}

/** A query's `at`, which is left out for the last data. */
export function timeToAsk(view: TimeView | undefined): Time | undefined {
  return view && !ridesTheEnd(view) ? view.cursor : undefined;
}

/** Asks for what a topic shows at the cursor. It changes only if the answer can. */
export function queryAtCursor(
  recording: string,
  topic: Topic,
  view: TimeView | undefined,
): MessageQuery {
  // A Rerun entity may have static and temporal components side by side.
  const timeless = topic.static && topic.encoding !== "rerun";
  const at = timeless ? undefined : timeToAsk(view);
  return { recording, topic: topic.name, timeline: view?.timeline.name ?? "log_time", at };
}

/** Why a query found no message. */
export function explainNoMessage(topic: Topic, query: MessageQuery): string {
  if (topic.count === 0) return "This topic holds nothing.";
  return query.at === undefined
    ? "This topic was cleared, or has nothing on this timeline."
    : "This topic has none at or before the cursor, or was cleared.";
}

const UNITS = [
  ["d", 86_400e9],
  ["h", 3600e9],
  ["min", 60e9],
  ["s", 1e9],
] as const;

/** `static`, or how old a message is at the time that was asked for, such as `40 ms old`. */
export function describeAge(
  time: Time | null,
  query: MessageQuery,
  view: TimeView | undefined,
): string | undefined {
  if (time === null) return "static";
  if (view?.timeline.name !== query.timeline) return undefined;
  const age = Math.max(0, Number((query.at ?? view.cursor) - time));
  if (view.timeline.kind === "sequence") return `${age} ${age === 1 ? "step" : "steps"} old`;
  const unit = UNITS.find(([, length]) => age >= length);
  return unit ? `${(age / unit[1]).toFixed(1)} ${unit[0]} old` : `${Math.floor(age / 1e6)} ms old`;
}
