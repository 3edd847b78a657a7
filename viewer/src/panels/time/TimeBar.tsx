import "./time.css";
import type { Recording, ServerState } from "../../api/types";
import { formatInRange } from "../../state/ticks";
import { formatDate } from "../../state/timeFormat";
import { type TimeView, toggleLive, zoomAtCursor, zoomTo } from "../../state/timeView";
import type { Clock } from "../../state/useClock";
import { IconButton } from "../../ui/IconButton";
import { SpeedField } from "./SpeedField";
import { Track } from "./Track";

interface Props {
  server: ServerState;
  recording: Recording;
  /** The topic that steps go through. Left out for all. */
  topic: string | undefined;
  view: TimeView;
  following: boolean;
  clock: Clock;
}

export function TimeBar({ clock, ...shown }: Props) {
  const { view, topic } = shown;
  const { timeline, cursor } = view;
  const { choose } = clock;
  const ofTopic = topic === undefined ? "" : ` of ${topic}`;
  return (
    <section className="panel time-bar" aria-label="Time">
      <div className="time-controls">
        <IconButton
          icon="previous"
          label={`Previous message${ofTopic}`}
          onClick={() => clock.step(-1)}
        />
        <IconButton
          icon={clock.running ? "pause" : "play"}
          label={clock.running ? "Pause" : "Play"}
          primary
          onClick={clock.toggleRunning}
        />
        <IconButton icon="next" label={`Next message${ofTopic}`} onClick={() => clock.step(1)} />
        <SpeedField speed={clock.speed} timeline={timeline} onSpeed={clock.setSpeed} />
        <select
          aria-label="Timeline"
          title="Timeline"
          value={timeline.name}
          onChange={(event) => choose({ timeline: event.target.value })}
        >
          {clock.timelineNames.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <strong className="time-position">{formatInRange(cursor, view.range, timeline)}</strong>
        {clock.stepError === undefined ? (
          <span className="time-date soft clipped">
            {timeline.kind === "timestamp" && formatDate(cursor)}
          </span>
        ) : (
          <span className="time-date failed clipped" role="alert">
            The step failed. {clock.stepError}
          </span>
        )}
        <IconButton icon="plus" label="Zoom in" onClick={() => choose(zoomAtCursor(view, 0.5))} />
        <IconButton
          icon="minus"
          label="Zoom out"
          disabled={!view.zoomed}
          onClick={() => choose(zoomAtCursor(view, 2))}
        />
        <IconButton
          icon="fit"
          label="Show all time"
          disabled={!view.zoomed}
          onClick={() => choose(zoomTo(view, timeline))}
        />
        <button
          type="button"
          className="button live-toggle"
          aria-pressed={view.live}
          title="Keep the cursor on the newest data"
          onClick={() => choose(toggleLive(view))}
        >
          <span className="dot" />
          Live
        </button>
      </div>
      <Track {...shown} onTime={choose} />
    </section>
  );
}
