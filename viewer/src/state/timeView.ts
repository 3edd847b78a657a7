import type { Time, Timeline, TimeRange } from "../api/types";
import { clampTime, fractionOf, scaleRange, slideToHold, spanOf, timeAt } from "./timeRange";

/** What the user chose about time. Every panel shares it. */
export interface TimeChoice {
  /** Left out for the recording's first timeline. */
  timeline?: string;
  /** Left out to be live: the cursor then rides the newest data. */
  cursor?: Time;
  /** Left out to show everything. While live, only its length counts. */
  zoom?: TimeRange;
}

/** A choice applied to the data that there is now. */
export interface TimeView {
  timeline: Timeline;
  cursor: Time;
  live: boolean;
  /** What plots show. It is never empty. */
  range: TimeRange;
  zoomed: boolean;
}

function shortestSpan(timeline: Timeline): Time {
  return timeline.kind === "sequence" ? 2n : 1000n;
}

function wholeRange(timeline: Timeline): TimeRange {
  const margin = spanOf(timeline) > 0n ? 0n : timeline.kind === "sequence" ? 1n : 1_000_000_000n;
  return { start: timeline.start - margin, end: timeline.end + margin };
}

/** Moves `zoom` into the timeline's bounds, or gives nothing if it is too long for them. */
function fitInside(zoom: TimeRange, timeline: Timeline): TimeRange | undefined {
  const span = spanOf(zoom);
  if (span >= spanOf(timeline)) return undefined;
  const start = clampTime(zoom.start, { start: timeline.start, end: timeline.end - span });
  return { start, end: start + span };
}

/** Gives nothing while the recording has no temporal data. */
export function resolveTime(choice: TimeChoice, timelines: Timeline[]): TimeView | undefined {
  const timeline = timelines.find(({ name }) => name === choice.timeline) ?? timelines[0];
  if (!timeline) return undefined;
  const live = choice.cursor === undefined;
  const fitted = choice.zoom && fitInside(choice.zoom, timeline);
  const newest = timeline.now ?? timeline.end;
  const zoom = fitted && live ? slideToHold(fitted, newest) : fitted;
  return {
    timeline,
    cursor: clampTime(choice.cursor ?? newest, timeline),
    live,
    range: zoom ?? wholeRange(timeline),
    zoomed: zoom !== undefined,
  };
}

/** Puts the cursor at `time`, taking a zoomed range along if the cursor would leave it. */
export function seek(view: TimeView, time: Time): TimeChoice {
  const cursor = clampTime(time, view.timeline);
  const zoom = view.zoomed ? slideToHold(view.range, cursor) : undefined;
  return { timeline: view.timeline.name, cursor, zoom };
}

/** Shows `range`. A live view stays live only if the range reaches the end of the data. */
export function zoomTo(view: TimeView, range: TimeRange): TimeChoice {
  const { timeline } = view;
  const shortest = shortestSpan(timeline);
  const wanted = spanOf(range) < shortest ? { start: range.end - shortest, end: range.end } : range;
  const zoom = fitInside(wanted, timeline);
  if (!view.live) return { timeline: timeline.name, cursor: view.cursor, zoom };
  const leavesEdge = zoom !== undefined && zoom.end < view.cursor;
  return { timeline: timeline.name, cursor: leavesEdge ? timeAt(0.5, zoom) : undefined, zoom };
}

function goLive(view: TimeView): TimeChoice {
  return { timeline: view.timeline.name, zoom: view.zoomed ? view.range : undefined };
}

export function showEverything(view: TimeView): TimeChoice {
  return { timeline: view.timeline.name };
}

export function toggleLive(view: TimeView): TimeChoice {
  return view.live ? seek(view, view.cursor) : goLive(view);
}

/** Plays on by `distance`. Catching up with data that grows makes the view live. */
export function advance(view: TimeView, distance: Time, following: boolean): TimeChoice {
  const time = view.cursor + distance;
  return view.live || (following && time >= view.timeline.end) ? goLive(view) : seek(view, time);
}

/** A factor above 1 zooms out. */
export function zoomAtCursor(view: TimeView, factor: number): TimeChoice {
  const cursor = fractionOf(view.cursor, view.range);
  return zoomTo(view, scaleRange(view.range, factor, cursor >= 0 && cursor <= 1 ? cursor : 0.5));
}

/** Shows the part of the range between two fractions of it, which may lie outside 0 to 1. */
export function zoomToPart(view: TimeView, from: number, to: number): TimeChoice {
  return zoomTo(view, { start: timeAt(from, view.range), end: timeAt(to, view.range) });
}

/** What scrolling does over anything that has the range across it. */
export function wheelActions(
  view: TimeView,
  following: boolean,
  choose: (time: TimeChoice) => void,
) {
  // Zooming about the pointer would let go of the live edge that the user is watching.
  const holdsEdge = view.live && following;
  return {
    onZoom: (factor: number, x: number) =>
      choose(zoomTo(view, scaleRange(view.range, factor, holdsEdge ? 1 : x))),
    onPan: (distance: number) => choose(zoomToPart(view, distance, 1 + distance)),
  };
}
