import { useEffect, useEffectEvent, useRef, useState } from "react";
import { stringifyExact } from "../../api/json";
import type { LogFilter, LogLine, LogWindow } from "../../api/log";
import type { Time } from "../../api/types";
import { ridesTheEnd } from "../../state/atCursor";
import type { TimeView } from "../../state/timeView";
import { clamp } from "../../ui/clamp";
import { useSearch } from "./useSearch";

const END_OF_TIME = 2n ** 63n - 1n;
/** Lines held above and below those that show, so that scrolling does not wait. */
const MARGIN = 60;
/** A cursor that moves after such a rest was moved by the user. One that plays never rests. */
const REST_MS = 400;

/**
 * Where the user scrolled to. It is counted from a time, so that it stays put while earlier lines
 * arrive or are collected.
 */
interface Anchor {
  from: Time | undefined;
  offset: number;
  /** The top line's index, until the server has said how many come before `from`. */
  index: number;
}

export interface ScrolledLog {
  /** Left out until the first answer, and after a failure. */
  held: LogWindow | undefined;
  /** The filter that `held` is for, which lags the one that was asked for. */
  filter: LogFilter;
  error: string | undefined;
  searching: boolean;
  /** The index of the top line, which may not be held yet, and its greatest. */
  top: number;
  lastTop: number;
  /** Whether the window goes with the cursor, or while live with the tail. */
  follows: boolean;
  lineAt: (index: number) => LogLine | undefined;
  /** Scrolling to the end while live sticks to the tail again. */
  scrollTo: (top: number) => void;
  /** Stays at `top` while the panel itself moves the cursor to `cursor`. */
  holdAt: (top: number, cursor: Time | null) => void;
  follow: () => void;
}

/** Calls `onJump` when the view turns live, or the user moves the cursor. Pausing is neither. */
function useCursorJumps(view: TimeView | undefined, onJump: (cursor: Time) => void) {
  const { cursor, live } = view ?? {};
  const last = useRef({ cursor, live, movedAt: -Infinity });
  const jump = useEffectEvent(onJump);
  useEffect(() => {
    const before = last.current;
    const now = performance.now();
    last.current = { cursor, live, movedAt: before.live ? -Infinity : now };
    if (cursor === undefined || before.cursor === undefined) return;
    const jumped = before.live
      ? !live && cursor < before.cursor
      : live || (cursor !== before.cursor && now - before.movedAt > REST_MS);
    if (jumped) jump(cursor);
  }, [cursor, live]);
}

/** Holds the `rows` lines that show, of any number that match. */
export function useLogWindow(
  filter: LogFilter,
  view: TimeView | undefined,
  rows: number,
): ScrolledLog {
  const subject = stringifyExact(filter);
  const [scrolled, setScrolled] = useState<{ subject: string; anchor: Anchor }>();
  if (scrolled && scrolled.subject !== subject) setScrolled(undefined);
  const anchor = scrolled?.anchor;
  const ownCursor = useRef<Time>(null);
  useCursorJumps(view, (cursor) => {
    if (view?.live || cursor !== ownCursor.current) setScrolled(undefined);
  });

  const atTail = !view || ridesTheEnd(view);
  const { from, offset } =
    anchor ??
    (view && !atTail
      ? { from: view.cursor + 1n, offset: -Math.ceil((rows * 2) / 3) }
      : { from: END_OF_TIME, offset: -rows });
  const request = { filter, from, offset: offset - MARGIN, count: rows + 2 * MARGIN };
  const outcome = useSearch(rows > 0 ? request : undefined);
  const held = outcome?.answer;

  const lastTop = Math.max(0, (held?.matched ?? 0) - rows);
  let wanted = held ? held.before + outcome.request.offset + MARGIN : 0;
  if (anchor && held)
    wanted = outcome.request.from === anchor.from ? held.before + anchor.offset : anchor.index;
  const top = clamp(wanted, 0, lastTop);
  const lineAt = (index: number) => held?.lines[index - held.first];

  function anchorAt(wantedTop: number) {
    if (!held) return;
    const index = clamp(wantedTop, 0, lastTop);
    const nearest = clamp(index, held.first, held.first + held.lines.length - 1);
    const { time, tie = 0 } = lineAt(nearest) ?? {};
    const next = { from: time ?? undefined, offset: tie + index - nearest, index };
    setScrolled({ subject, anchor: next });
  }

  return {
    held,
    filter: outcome?.request.filter ?? filter,
    error: outcome?.error,
    searching: !outcome || stringifyExact(outcome.request.filter) !== subject,
    top,
    lastTop,
    follows: !anchor,
    lineAt,
    scrollTo: (next) => {
      if (atTail && next >= lastTop) setScrolled(undefined);
      else if (clamp(next, 0, lastTop) !== top) anchorAt(next);
    },
    holdAt: (next, cursor) => {
      ownCursor.current = cursor;
      anchorAt(next);
    },
    follow: () => setScrolled(undefined),
  };
}
