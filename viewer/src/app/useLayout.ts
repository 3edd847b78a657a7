import { useMemo, useState } from "react";
import type { Recording } from "../api/types";
import { type Area, mapPanels } from "../state/layout";
import { referenceTo } from "../state/recordings";
import type { Suggestion } from "../state/suggestion";
import { autoLayout } from "./autoLayout";

/** A layout from a link becomes the user's own, and replaces their saved one, once they change it. */
export type Chosen = { layout: Area; origin: "link" | "own" };

/** The page lays itself out for `picked` until a layout is chosen or the user changes something. */
export function useLayout(
  recordings: Recording[],
  picked: Recording,
  suggestion: Suggestion | undefined,
  hasViews: boolean,
) {
  const [chosen, choose] = useState<Chosen>();
  const automatic = useMemo(
    () => autoLayout(picked, suggestion, hasViews),
    [picked, suggestion, hasViews],
  );

  /** Among several recordings, each panel stays with the one that it was set up on. */
  function settle(layout: Area): Area {
    if (recordings.length < 2) return layout;
    const reference = referenceTo(picked, recordings);
    return mapPanels(layout, (panel) => ({ ...panel, recording: panel.recording ?? reference }));
  }

  function edit(change: (layout: Area) => Area) {
    choose((now) => ({ layout: settle(change(now?.layout ?? automatic)), origin: "own" }));
  }

  return { layout: chosen?.layout ?? automatic, origin: chosen?.origin, edit, choose };
}
