import { type KeyboardEvent, type PointerEvent, useRef, useState } from "react";
import type { CollectedSpan, Recording, ServerState } from "../../api/types";
import { hasTimeline } from "../../state/recordings";
import { formatInRange, PIXELS_PER_DIGIT, timeTicks } from "../../state/ticks";
import { formatPosition } from "../../state/timeFormat";
import { fractionOf, spanOf, stretchToHold, timeAt } from "../../state/timeRange";
import { seek, type TimeChoice, type TimeView, wheelActions } from "../../state/timeView";
import { percent } from "../../ui/format";
import { Gone } from "../../ui/Gone";
import { useSize } from "../../ui/useSize";
import { fractionAt, useWheel } from "../../ui/useWheel";
import { Density } from "./Density";

/** An arrow key moves the cursor by this part of the range on show. */
const KEY_STEPS_PER_RANGE = 100n;
const KEY_STEPS: Record<string, bigint> = {
  ArrowLeft: -1n,
  ArrowDown: -1n,
  ArrowRight: 1n,
  ArrowUp: 1n,
  PageDown: -10n,
  PageUp: 10n,
};

/** From the first of `spans` to the last. One from before all data shows as a stub at the start. */
function Lost({ spans, view }: { spans: CollectedSpan[]; view: TimeView }) {
  const { timeline, range } = view;
  const ranges = spans
    .filter((span) => span.timeline === timeline.name)
    .map(({ start, end }) => ({ start: BigInt(start), end: BigInt(end) }));
  if (ranges.length === 0) return null;
  const { start, end } = ranges.reduce(stretchToHold);
  const early = end < timeline.start;
  const until = early ? "before the start" : `up to ${formatPosition(end, timeline)}`;
  const to = fractionOf(early ? timeline.start : end, range);
  return <Gone from={fractionOf(start, range)} to={to} label={`Gone ${until}`} />;
}

interface Props {
  server: ServerState;
  recording: Recording;
  /** Has a lane of its own, below that of all topics. */
  topic: string | undefined;
  view: TimeView;
  following: boolean;
  onTime: (time: TimeChoice) => void;
}

/** The range on show: where its messages are, and the cursor to drag through them. */
export function Track({ server, recording, topic, view, following, onTime }: Props) {
  const { timeline, range, cursor } = view;
  const surface = useRef<HTMLDivElement>(null);
  const { width } = useSize(surface);
  const [hover, setHover] = useState<number>();
  useWheel(surface, wheelActions(view, following, onTime));

  function point(event: PointerEvent) {
    const x = fractionAt(event.clientX, event.currentTarget);
    setHover(x);
    if (event.currentTarget.hasPointerCapture(event.pointerId))
      onTime(seek(view, timeAt(x, range)));
  }

  function nudge(event: KeyboardEvent) {
    const steps = KEY_STEPS[event.key];
    if (steps === undefined) return;
    event.preventDefault();
    onTime(seek(view, cursor + steps * (spanOf(range) / KEY_STEPS_PER_RANGE || 1n)));
  }

  const spans = server.collected.filter((span) => span.recording === recording.id);
  const lane = (name: string | undefined) => (
    <div className={name === undefined ? "track-lane" : "track-lane selected"}>
      {hasTimeline(recording, timeline.name) && (
        <Density scope={{ recording: recording.id, topic: name }} view={view} width={width} />
      )}
      <Lost spans={spans.filter((span) => name === undefined || span.topic === name)} view={view} />
    </div>
  );
  const ticks = timeTicks(range, timeline, width).filter(
    (tick) => (1 - tick.at) * width > tick.label.length * PIXELS_PER_DIGIT,
  );
  const at = fractionOf(cursor, range);
  return (
    <div className="track">
      <span className="track-name soft">All topics</span>
      {lane(undefined)}
      {topic !== undefined && (
        <>
          <span className="track-name selected clipped" title={topic}>
            {topic}
          </span>
          {lane(topic)}
        </>
      )}
      <div
        ref={surface}
        className="scrubber"
        role="slider"
        tabIndex={0}
        aria-label="Time cursor"
        aria-valuenow={Math.round(fractionOf(cursor, timeline) * 100)}
        aria-valuetext={formatPosition(cursor, timeline)}
        onPointerDown={(event) => {
          if (event.button === 0) event.currentTarget.setPointerCapture(event.pointerId);
          point(event);
        }}
        onPointerMove={point}
        onPointerLeave={() => setHover(undefined)}
        onKeyDown={nudge}
      >
        <div className="track-ticks">
          {ticks.map((tick) => (
            <span key={tick.label} style={{ left: percent(tick.at) }}>
              {tick.label}
            </span>
          ))}
        </div>
        {view.zoomed && (
          <div
            className="track-window"
            style={{
              left: percent(fractionOf(range.start, timeline)),
              right: percent(1 - fractionOf(range.end, timeline)),
            }}
          />
        )}
        {at >= 0 && at <= 1 && <div className="track-cursor" style={{ left: percent(at) }} />}
        {hover !== undefined && (
          <span
            className="track-hover"
            style={{ left: percent(hover), translate: percent(-hover) }}
          >
            {formatInRange(timeAt(hover, range), range, timeline)}
          </span>
        )}
      </div>
    </div>
  );
}
