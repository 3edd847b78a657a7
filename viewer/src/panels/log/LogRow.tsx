import type { LogLevel, LogLine } from "../../api/log";
import type { Timeline } from "../../api/types";
import { formatPosition } from "../../state/timeFormat";
import { Marked, revealMatch, withoutColorCodes } from "./search";

const LEVEL_LABELS: Record<LogLevel, string> = {
  unknown: "",
  debug: "DEBUG",
  info: "INFO",
  warning: "WARN",
  error: "ERROR",
  fatal: "FATAL",
};

export function timeLabel({ time }: LogLine, timeline: Timeline | undefined): string {
  if (time === null) return "static";
  return timeline ? formatPosition(time, timeline) : "";
}

interface Props {
  id: string;
  line: LogLine;
  /** What the name column says. */
  name: string;
  index: number;
  matched: number;
  timeline: Timeline | undefined;
  pattern: RegExp | undefined;
  /** How many characters the message's column has room for. */
  columns: number;
  current: boolean;
  later: boolean;
  /** `partial` says that the row shows less than the message. */
  onPick: (partial: boolean) => void;
}

export function LogRow({ id, line, name, pattern, current, onPick, ...props }: Props) {
  const parts = withoutColorCodes(line.text).trimEnd().split(/\r?\n/);
  const flat = `${line.cut_start ? "…" : ""}${parts.join(" ↵ ")}${line.cut_end ? "…" : ""}`;
  const shown = revealMatch(flat, pattern, props.columns);
  const partial = parts.length > 1 || flat.length > props.columns;
  return (
    // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list has the focus and the keys.
    <div
      id={id}
      className={`log-row level-${line.level}${props.later ? " later" : ""}`}
      role="option"
      aria-selected={current}
      aria-posinset={props.index + 1}
      aria-setsize={props.matched}
      onMouseDown={(event) => event.detail > 1 && event.preventDefault()}
      onClick={(event) => onPick(partial || event.detail > 1)}
    >
      <span className="log-time">{timeLabel(line, props.timeline)}</span>
      <span className="log-level">{LEVEL_LABELS[line.level]}</span>
      <span className="log-name clipped" title={name}>
        <Marked text={name} pattern={line.name ? pattern : undefined} />
      </span>
      <span className="log-text">
        <Marked text={shown} pattern={pattern} />
      </span>
      {parts.length > 1 && (
        <span className="tag">{`${parts.length}${line.cut_start || line.cut_end ? "+" : ""} lines`}</span>
      )}
    </div>
  );
}
