import { useState } from "react";
import type { Recording } from "../api/types";
import { plotPanel } from "../panels/plot/kind";
import type { PlotSettings } from "../panels/plot/PlotPanel";
import type { PanelState } from "../state/layout";

/** Knows the plot that the tree ticks fields for: of a recording's plots, the last one used. */
export function usePlotTarget(
  panels: PanelState[],
  recordingOf: (panel: PanelState) => Recording | undefined,
) {
  const [lastUsed, setLastUsed] = useState<string>();

  function plotFor(recording: Recording) {
    const plots = panels.filter(
      (one) => one.kind === plotPanel.id && recordingOf(one) === recording,
    );
    const plot = plots.find(({ id }) => id === lastUsed) ?? plots[0];
    return { id: plot?.id, series: (plot?.settings as PlotSettings | undefined)?.series ?? [] };
  }

  function noteUse(panel: PanelState | undefined) {
    if (panel?.kind === plotPanel.id) setLastUsed(panel.id);
  }

  return { plotFor, noteUse };
}
