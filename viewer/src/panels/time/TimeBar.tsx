import "./time.css";
import type { KeyboardEvent } from "react";
import type { Timeline } from "../../api/types";
import { formatDate, formatPosition } from "../../state/timeFormat";
import { fractionOf, scaleRange, spanOf, timeAt } from "../../state/timeRange";
import { goLive, seek, type TimeChoice, type TimeView, zoomTo } from "../../state/timeView";
import { IconButton } from "../../ui/IconButton";

/** An arrow key moves the cursor by this part of the plotted range. */
const KEY_STEPS_PER_RANGE = 100n;
const KEY_STEPS: Record<string, bigint> = {
  ArrowLeft: -1n,
  ArrowDown: -1n,
  ArrowRight: 1n,
  ArrowUp: 1n,
  PageDown: -10n,
  PageUp: 10n,
};

interface Props {
  timelines: Timeline[];
  view: TimeView;
  onTime: (time: TimeChoice) => void;
}

export function TimeBar({ timelines, view, onTime: choose }: Props) {
  const { timeline, cursor, range } = view;
  const zoomBy = (factor: number) =>
    choose(
      zoomTo(view, scaleRange(range, factor, Math.min(1, Math.max(0, fractionOf(cursor, range))))),
    );
  const position = formatPosition(cursor, timeline);

  function step(event: KeyboardEvent) {
    const steps = KEY_STEPS[event.key];
    if (steps === undefined) return;
    event.preventDefault();
    choose(seek(view, cursor + steps * (spanOf(range) / KEY_STEPS_PER_RANGE || 1n)));
  }

  return (
    <section className="panel time-bar" aria-label="Time">
      <select
        aria-label="Timeline"
        value={timeline.name}
        onChange={(event) => choose({ timeline: event.target.value })}
      >
        {timelines.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <div className="scrubber">
        <div className="scrubber-track">
          <div
            className="scrubber-range"
            style={{
              left: view.zoomed ? `${fractionOf(range.start, timeline) * 100}%` : 0,
              right: view.zoomed ? `${(1 - fractionOf(range.end, timeline)) * 100}%` : 0,
            }}
          />
        </div>
        <input
          type="range"
          aria-label="Time cursor"
          aria-valuetext={position}
          min={0}
          max={1}
          step="any"
          value={fractionOf(cursor, timeline)}
          onChange={(event) => choose(seek(view, timeAt(event.target.valueAsNumber, timeline)))}
          onKeyDown={step}
        />
      </div>
      <strong className="time-position">{position}</strong>
      {timeline.kind === "timestamp" && (
        <span className="time-date soft">{formatDate(cursor)}</span>
      )}
      <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(0.5)} />
      <IconButton icon="minus" label="Zoom out" disabled={!view.zoomed} onClick={() => zoomBy(2)} />
      <button
        type="button"
        className="button live-toggle"
        aria-pressed={view.live}
        title="Keep the cursor on the newest data"
        onClick={() => choose(view.live ? seek(view, cursor) : goLive(view))}
      >
        <span className="dot" />
        Live
      </button>
    </section>
  );
}
