import {
  type CSSProperties,
  type KeyboardEvent,
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useRef,
  useState,
} from "react";
import type { LogFilter, LogLine, LogWindow } from "../../api/log";
import { formatPosition } from "../../state/timeFormat";
import { seek, type TimeChoice, type TimeView } from "../../state/timeView";
import { clamp } from "../../ui/clamp";
import { FailureNotice } from "../../ui/FailureNotice";
import { countOf, formatCount } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { useSize } from "../../ui/useSize";
import { LineDetail } from "./LineDetail";
import { LogRow } from "./LogRow";
import { Scrollbar } from "./Scrollbar";
import { patternOf } from "./search";
import { isLater, useCurrentLine } from "./useCurrentLine";
import { LINE_HEIGHT, useLineScroll } from "./useLineScroll";
import { useLogWindow } from "./useLogWindow";

const CHARACTER_WIDTH = 7.3;
/** The level's column, the gaps and the scrollbar, in characters. */
const FIXED_COLUMNS = 14;

function tally({ matched, total }: LogWindow, { level, words }: LogFilter): string {
  const all = countOf(total, "line");
  return level === undefined && words.length === 0 ? all : `${formatCount(matched)} of ${all}`;
}

function NoLines({ held }: { held: LogWindow }) {
  return held.total > 0 ? (
    <Notice icon="search" title="No line matches">
      A line needs the level, and every word in its message or name.
    </Notice>
  ) : (
    <Notice icon="log" title="No lines on this timeline">
      They show here once they are logged.
    </Notice>
  );
}

interface Props {
  filter: LogFilter;
  view: TimeView | undefined;
  onTime: (time: TimeChoice) => void;
  onSearch: () => void;
}

export function LogLines({ filter, view, onTime, onSearch }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(list);
  const rows = Math.min(500, Math.max(height > 0 ? 1 : 0, Math.floor(height / LINE_HEIGHT)));
  const log = useLogWindow(filter, view, rows);
  const { held, top, lastTop } = log;
  const current = useCurrentLine(log, view);
  const [detailed, setDetailed] = useState(false);
  const pattern = useMemo(() => patternOf(log.filter.words), [log.filter.words]);
  useLineScroll(list, (lines) => log.scrollTo(top + lines));

  // Until the lines for a far jump arrive, the nearest that are held stay up.
  const { lines = [], first = 0, matched = 0 } = held ?? {};
  const shownTop = clamp(top, first, first + lines.length - rows);
  const shown = lines.slice(shownTop - first, shownTop - first + rows + 1);

  const nameOf = (line: LogLine) => line.name || (filter.topics.length > 1 ? line.topic : "");
  // It only grows, so that the text does not shift about while scrolling.
  const [longestName, setLongestName] = useState(0);
  const longestHeld = Math.max(0, ...lines.map((line) => nameOf(line).length));
  if (longestHeld > longestName) setLongestName(longestHeld);
  const room = Math.floor(width / CHARACTER_WIDTH);
  const nameWidth = longestName && clamp(longestName, 4, Math.min(28, Math.floor(room / 5)));
  const timeWidth = Math.max(6, view ? formatPosition(view.timeline.end, view.timeline).length : 0);
  const widths = { "--time": `${timeWidth}ch`, "--name": `${nameWidth}ch` } as CSSProperties;

  function pick(index: number) {
    const line = log.lineAt(index);
    if (!line) return;
    current.prefer(line);
    log.holdAt(clamp(shownTop, index - rows + 1, index), line.time);
    if (view && line.time !== null) onTime(seek(view, line.time));
  }

  // Opening the whole line takes rows away, perhaps its own.
  const keepInSight = useEffectEvent((rowsBefore: number) => {
    const { index = -1 } = current;
    if (!log.follows && index >= top + rows && index <= top + rowsBefore)
      log.scrollTo(index - rows + 1);
  });
  const lastRows = useRef(rows);
  useEffect(() => {
    keepInSight(lastRows.current);
    lastRows.current = rows;
  }, [rows]);

  function step(by: number) {
    const { index = -1 } = current;
    const inSight = index >= shownTop - 1 && index <= shownTop + rows && index >= 0;
    pick(inSight ? index + by : by > 0 ? shownTop : Math.min(matched, shownTop + rows) - 1);
  }

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.max(1, rows - 1);
    const actions: Record<string, (() => void) | undefined> = {
      ArrowUp: () => step(-1),
      ArrowDown: () => step(1),
      PageUp: () => log.scrollTo(top - page),
      PageDown: () => log.scrollTo(top + page),
      Home: () => log.scrollTo(0),
      End: () => log.scrollTo(lastTop),
      Enter: () => setDetailed(!detailed),
      Escape: () => setDetailed(false),
      f: log.follow,
      "/": onSearch,
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  const rowId = (index: number) => `${id}-${index}`;
  return (
    <>
      <div className="log-row log-head" style={widths} aria-hidden="true" hidden={matched === 0}>
        <span className="log-time">Time</span>
        <span className="log-level">Level</span>
        <span className="log-name clipped">Name</span>
        <span className="log-text">Message</span>
      </div>
      <div className="log-body" style={widths}>
        <div
          ref={list}
          id={id}
          className="log-list"
          role="listbox"
          aria-label="Lines"
          aria-busy={log.searching}
          aria-activedescendant={current.index === undefined ? undefined : rowId(current.index)}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          {shown.map((line, place) => {
            const index = shownTop + place;
            return (
              <LogRow
                key={index}
                id={rowId(index)}
                name={nameOf(line)}
                timeline={view?.timeline}
                columns={Math.max(12, room - timeWidth - nameWidth - FIXED_COLUMNS)}
                current={index === current.index}
                later={isLater(line, view)}
                onPick={(partial) => {
                  pick(index);
                  if (partial) setDetailed(true);
                }}
                {...{ line, index, matched, pattern }}
              />
            );
          })}
        </div>
        {log.error !== undefined && <FailureNotice error={log.error} gone={false} />}
        {held?.matched === 0 && <NoLines held={held} />}
        {lastTop > 0 && (
          <Scrollbar controls={id} onScroll={log.scrollTo} {...{ height, rows, top, lastTop }} />
        )}
      </div>
      {detailed && current.line && (
        <LineDetail
          line={current.line}
          filter={log.filter}
          timeline={view?.timeline}
          pattern={pattern}
          onClose={() => setDetailed(false)}
        />
      )}
      <footer className="log-foot">
        <span className="soft clipped log-tally">
          {log.searching ? "Searching…" : held && tally(held, log.filter)}
        </span>
        {held?.gone && (
          <span className="tag gone-tag" title="Lines were collected to keep to the memory limit.">
            some are gone
          </span>
        )}
        <span className="spacer" />
        {!log.follows && (
          <button type="button" className="link" title="Or press F" onClick={log.follow}>
            {view?.live === false ? "Follow the cursor" : "Go to the newest"}
          </button>
        )}
      </footer>
    </>
  );
}
