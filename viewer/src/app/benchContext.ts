import { createContext, use } from "react";
import type { Recording } from "../api/types";
import { type Area, type PanelState, panelsOf } from "../state/layout";
import type { PanelProps, Selection } from "../state/panelKind";

/** What the dock's tabs and panels share. The dock renders them, so props cannot reach them. */
export interface Bench {
  layout: Area;
  picked: Recording;
  shared: Pick<PanelProps<unknown>, "view" | "onTime" | "server" | "following">;
  /** Gives nothing if the panel's recording is not open. */
  recordingOf: (panel: PanelState) => Recording | undefined;
  selectionIn: (recording: Recording) => Selection;
  changePanel: (id: string, change: Partial<Pick<PanelState, "recording" | "settings">>) => void;
}

export const BenchContext = createContext<Bench | undefined>(undefined);

/** The panel is left out for the moment between its removal and the dock's catching up. */
export function usePanel(id: string | undefined): [PanelState | undefined, Bench] {
  const bench = use(BenchContext);
  if (!bench) throw new Error("A panel is outside the workbench");
  return [panelsOf(bench.layout).find((panel) => panel.id === id), bench];
}
