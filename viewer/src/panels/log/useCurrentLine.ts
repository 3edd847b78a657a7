import { useState } from "react";
import { stringifyExact } from "../../api/json";
import type { LogLine } from "../../api/log";
import type { Time } from "../../api/types";
import { ridesTheEnd } from "../../state/atCursor";
import type { TimeView } from "../../state/timeView";
import type { ScrolledLog } from "./useLogWindow";

interface CurrentLine {
  /** Left out if the line at the cursor is not held. */
  index: number | undefined;
  /** That line, or else the one that the user picked last. */
  line: LogLine | undefined;
  /** Makes it the current one among the lines of its time. */
  prefer: (line: LogLine) => void;
}

export function isLater({ time }: LogLine, view: TimeView | undefined): boolean {
  return view !== undefined && !ridesTheEnd(view) && time !== null && time > view.cursor;
}

/** The last line at or before the cursor, unless the user picked another of that time. */
export function useCurrentLine(log: ScrolledLog, view: TimeView | undefined): CurrentLine {
  const subject = stringifyExact(log.filter);
  const [choice, setChoice] = useState<{ subject: string; line: LogLine; at: Time | undefined }>();
  const picked = choice?.subject === subject ? choice : undefined;
  const { lines = [], first = 0, matched = 0 } = log.held ?? {};

  const stillPicked = picked && picked.at === view?.cursor;
  const place = stillPicked
    ? lines.findIndex(({ time, tie }) => time === picked.line.time && tie === picked.line.tie)
    : lines.findLastIndex((line) => !isLater(line, view));
  const mayBeFurtherOn = !stillPicked && place === lines.length - 1 && first + place < matched - 1;
  const index = place < 0 || mayBeFurtherOn ? undefined : first + place;
  return {
    index,
    line: index === undefined ? picked?.line : lines[place],
    prefer: (line) => setChoice({ subject, line, at: line.time ?? view?.cursor }),
  };
}
