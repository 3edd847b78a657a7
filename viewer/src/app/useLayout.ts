import { useMemo, useState } from "react";
import type { Recording } from "../api/types";
import { type Area, mapPanels } from "../state/layout";
import type { Suggestion } from "../state/suggestion";
import { autoLayout } from "./autoLayout";

/** The page lays itself out for `picked` until the user changes something. */
export function useLayout(
  recordings: Recording[],
  picked: Recording,
  suggestion: Suggestion | undefined,
) {
  const [chosen, setChosen] = useState<Area>();
  const automatic = useMemo(() => autoLayout(picked, suggestion), [picked, suggestion]);

  /** Among several recordings, each panel stays with the one that it was set up on. */
  function settle(layout: Area): Area {
    if (recordings.length < 2) return layout;
    return mapPanels(layout, (panel) => ({ ...panel, recording: panel.recording ?? picked.id }));
  }

  return {
    layout: chosen ?? automatic,
    isAutomatic: chosen === undefined,
    edit: (change: (layout: Area) => Area) => setChosen((now) => settle(change(now ?? automatic))),
  };
}
