import type { Recording, Time, Timeline, TimeRange } from "../api/types";
import { stretchToHold } from "./timeRange";
import type { TimeChoice, TimeView } from "./timeView";

// Recordings made at the same time share the clock. One from another time, such as yesterday's
// run, has no instant in common with the picked one, so the two are lined up at their starts.

/** What to add to a time of `picked` to get the time of `recording` that is shown with it. */
export function offsetOf(
  recording: Recording,
  picked: Recording,
  timeline: string | undefined,
): Time {
  const [own, base] = [recording, picked].map(({ timelines }) =>
    timelines.find(({ name, kind }) => name === timeline && kind === "timestamp"),
  );
  return own && base && (own.start > base.end || own.end < base.start)
    ? own.start - base.start
    : 0n;
}

function shift<Range extends TimeRange>(range: Range, by: Time): Range {
  return { ...range, start: range.start + by, end: range.end + by };
}

/** The timelines of `picked` and `others`, each stretched to hold them all. */
export function joinTimelines(picked: Recording, others: Recording[]): Timeline[] {
  const joined = new Map<string, Timeline>();
  for (const recording of new Set([picked, ...others])) {
    for (const own of recording.timelines) {
      const timeline = shift(own, -offsetOf(recording, picked, own.name));
      const known = joined.get(own.name) ?? timeline;
      joined.set(own.name, { ...known, ...stretchToHold(known, timeline) });
    }
  }
  return [...joined.values()];
}

export function shiftView(view: TimeView, by: Time): TimeView {
  if (by === 0n) return view;
  const { timeline, cursor, range } = view;
  return { ...view, timeline: shift(timeline, by), cursor: cursor + by, range: shift(range, by) };
}

export function shiftChoice({ timeline, cursor, zoom }: TimeChoice, by: Time): TimeChoice {
  return {
    timeline,
    cursor: cursor === undefined ? undefined : cursor + by,
    zoom: zoom && shift(zoom, by),
  };
}
