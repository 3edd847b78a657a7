import "./time.css";
import type { KeyboardEvent } from "react";
import type { Timeline } from "../../api/types";
import { formatDate, formatPosition } from "../../state/timeFormat";
import { fractionOf, spanOf, timeAt } from "../../state/timeRange";
import { goLive, seek, type TimeChoice, type TimeView } from "../../state/timeView";
import type { Dispatch } from "../../state/workspace";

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
  dispatch: Dispatch;
}

export function TimeBar({ timelines, view, dispatch }: Props) {
  const { timeline, cursor, range } = view;
  const choose = (time: TimeChoice) => dispatch({ type: "chooseTime", time });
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
