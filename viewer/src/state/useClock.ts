import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { askingOnce, describeError } from "../api/asker";
import type { Timeline } from "../api/types";
import { type Direction, findNeighbour, type Scope } from "./neighbour";
import { advance, resolveTime, seek, type TimeChoice, type TimeView } from "./timeView";
import { useTimelines } from "./useTimelines";

const TICK_MS = 33;
const SPEEDS = { least: 1e-6, most: 1e6 };
/** How far a timeline moves in a second at speed 1. */
export const SEQUENCE_STEPS_PER_SECOND = 10;
/** A held key repeats faster than steps are found, and must not run on long after its release. */
const MOST_STEPS_WAITING = 4;

/** The page's one cursor, and what moves it. */
export interface Clock {
  choice: TimeChoice;
  /** Those that can be chosen. */
  timelineNames: string[];
  view: TimeView | undefined;
  choose: (time: TimeChoice) => void;
  /** Whether the cursor moves by itself: it plays, or rides data that grows. */
  running: boolean;
  toggleRunning: () => void;
  speed: number;
  setSpeed: (speed: number) => void;
  /** To the next or the previous message. */
  step: (direction: Direction) => void;
  stepError: string | undefined;
}

/** Calls `onAdvance` with the whole units of the timeline that pass, at `unitsPerSecond`. */
function useTicks(running: boolean, unitsPerSecond: number, onAdvance: (units: bigint) => void) {
  const owed = useRef(0);
  const tick = useEffectEvent((seconds: number) => {
    owed.current += seconds * unitsPerSecond;
    const whole = Math.round(owed.current);
    owed.current -= whole;
    if (whole > 0) onAdvance(BigInt(whole));
  });
  useEffect(() => {
    if (!running) return undefined;
    let last = performance.now();
    const timer = setInterval(() => {
      const now = performance.now();
      tick((now - last) / 1000);
      last = now;
    }, TICK_MS);
    return () => clearInterval(timer);
  }, [running]);
}

/** `scope` is what steps go through. */
export function useClock(indexed: Timeline[], following: boolean, scope: Scope): Clock {
  const [choice, setChoice] = useState<TimeChoice>({});
  const { timelines, names } = useTimelines(indexed, scope.recording ?? "", choice.timeline);
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const [stepError, setStepError] = useState<string>();
  const stepping = useRef<{ waiting: Direction[]; controller: AbortController }>(undefined);
  const view = useMemo(() => resolveTime(choice, timelines), [choice, timelines]);

  function update(change: (now: TimeView) => TimeChoice) {
    setChoice((chosen) => {
      const now = resolveTime(chosen, timelines);
      return now ? change(now) : chosen;
    });
  }

  const atEnd = !view || view.cursor >= view.timeline.end;
  if (playing && atEnd) setPlaying(false);
  const unit = view?.timeline.kind === "sequence" ? SEQUENCE_STEPS_PER_SECOND : 1e9;
  useTicks(playing, speed * unit, (units) => update((now) => advance(now, units, following)));

  function choose(time: TimeChoice) {
    stepping.current?.controller.abort();
    stepping.current = undefined;
    setStepError(undefined);
    setChoice(time);
  }

  const running = playing || (following && view?.live === true);
  function toggleRunning() {
    if (!view) return;
    setPlaying(!running);
    if (running) choose(seek(view, view.cursor));
    else if (!atEnd) choose(choice);
    else choose(following ? advance(view, 0n, true) : seek(view, view.timeline.start));
  }

  async function step(direction: Direction) {
    if (!view) return;
    if (stepping.current) {
      const { waiting } = stepping.current;
      if (waiting.length < MOST_STEPS_WAITING) waiting.push(direction);
      return;
    }
    setPlaying(false);
    choose(seek(view, view.cursor));
    const run = { waiting: [direction], controller: new AbortController() };
    const { signal } = run.controller;
    stepping.current = run;
    let at = view.cursor;
    try {
      for (let next = run.waiting.shift(); next; next = run.waiting.shift()) {
        at = (await findNeighbour(scope, view.timeline, at, next, askingOnce(signal))) ?? at;
        // The next key press must start from here, even if it comes before React would render.
        if (!signal.aborted) flushSync(() => update((now) => seek(now, at)));
      }
    } catch (error) {
      if (!signal.aborted) setStepError(describeError(error));
    } finally {
      if (stepping.current === run) stepping.current = undefined;
    }
  }

  return {
    choice,
    timelineNames: names,
    view,
    choose,
    running,
    toggleRunning,
    speed,
    setSpeed: (wanted) => setSpeed(Math.min(SPEEDS.most, Math.max(SPEEDS.least, wanted))),
    step: (direction) => void step(direction),
    stepError,
  };
}
