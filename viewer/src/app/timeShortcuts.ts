import {
  seek,
  type TimeChoice,
  type TimeView,
  toggleLive,
  zoomAtCursor,
  zoomTo,
} from "../state/timeView";
import type { Clock } from "../state/useClock";
import type { Shortcut } from "../ui/shortcuts";

export function timeShortcuts(clock: Clock): Shortcut[] {
  const move = (keys: string[], description: string, to: (view: TimeView) => TimeChoice) => ({
    keys,
    description,
    run: () => clock.view && clock.choose(to(clock.view)),
  });
  return [
    { keys: [" "], description: "Play or pause", run: clock.toggleRunning },
    { keys: ["ArrowLeft", ","], description: "Previous message", run: () => clock.step(-1) },
    { keys: ["ArrowRight", "."], description: "Next message", run: () => clock.step(1) },
    { keys: ["["], description: "Half the speed", run: () => clock.setSpeed(clock.speed / 2) },
    { keys: ["]"], description: "Twice the speed", run: () => clock.setSpeed(clock.speed * 2) },
    move(["Home"], "Go to the start", (view) => seek(view, view.timeline.start)),
    move(["End"], "Go to the end", (view) => seek(view, view.timeline.end)),
    move(["l"], "Follow live, or stop", toggleLive),
    move(["+", "="], "Zoom in", (view) => zoomAtCursor(view, 0.5)),
    move(["-"], "Zoom out", (view) => zoomAtCursor(view, 2)),
    move(["0"], "Show all time", (view) => zoomTo(view, view.timeline)),
  ];
}
