import type { FieldPath } from "../api/types";
import { fieldId } from "./fields";
import type { TimeChoice } from "./timeView";

/** A field that can be plotted. */
export interface SeriesSource {
  topic: string;
  path: FieldPath;
  /** Whether the value holds until the next sample, as a boolean does. */
  stepped: boolean;
}

export interface Series extends SeriesSource {
  id: string;
  /** An index into the palette. It stays the same while other series come and go. */
  color: number;
}

/** The page's own choice of series. An IMU's may replace a fallback; nothing replaces the user's. */
export interface Suggestion {
  origin: "imu" | "fallback";
  topic: string;
  sources: SeriesSource[];
}

/** What the user has set up for one recording. */
export interface Workspace {
  selectedTopic?: string;
  series: Series[];
  seriesOrigin?: Suggestion["origin"] | "user";
  /** The topics and fields that are open in the tree, by `fieldId`. */
  expanded: ReadonlySet<string>;
  time: TimeChoice;
  /** Left out until the user writes a query of their own. */
  sql?: string;
}

export type Action =
  | { type: "selectTopic"; topic: string }
  | { type: "expand"; id: string; open: boolean }
  | { type: "toggleSeries"; source: SeriesSource }
  | { type: "clearSeries" }
  | { type: "suggestSeries"; suggestion: Suggestion }
  | { type: "chooseTime"; time: TimeChoice }
  | { type: "editSql"; sql: string | undefined };

export type Dispatch = (action: Action) => void;

export const EMPTY_WORKSPACE: Workspace = { series: [], expanded: new Set(), time: {} };

function toggleSeries(series: Series[], { topic, path, stepped }: SeriesSource): Series[] {
  const id = fieldId(topic, path);
  if (series.some((one) => one.id === id)) return series.filter((one) => one.id !== id);
  const taken = new Set(series.map((one) => one.color));
  let color = 0;
  while (taken.has(color)) color += 1;
  return [...series, { id, topic, path, stepped, color }];
}

/** Plots a suggestion and opens the tree down to it, which shows how fields get plotted. */
function adopt(workspace: Workspace, { origin, topic, sources }: Suggestion): Workspace {
  if (workspace.seriesOrigin === "user") return workspace;
  const plotted = { ...workspace, series: sources.reduce(toggleSeries, []), seriesOrigin: origin };
  const userSelected = workspace.selectedTopic !== workspace.series[0]?.topic;
  if (userSelected) return plotted;
  const ancestors = sources.flatMap(({ path }) =>
    path.map((_, depth) => fieldId(topic, path.slice(0, depth))),
  );
  return { ...plotted, selectedTopic: topic, expanded: new Set(ancestors) };
}

export function applyAction(workspace: Workspace, action: Action): Workspace {
  switch (action.type) {
    case "selectTopic":
      return { ...workspace, selectedTopic: action.topic };
    case "expand": {
      const expanded = new Set(workspace.expanded);
      if (action.open) expanded.add(action.id);
      else expanded.delete(action.id);
      return { ...workspace, expanded };
    }
    case "toggleSeries": {
      const series = toggleSeries(workspace.series, action.source);
      return { ...workspace, series, seriesOrigin: "user" };
    }
    case "clearSeries":
      return { ...workspace, series: [], seriesOrigin: "user" };
    case "suggestSeries":
      return adopt(workspace, action.suggestion);
    case "chooseTime":
      return { ...workspace, time: action.time };
    case "editSql":
      return { ...workspace, sql: action.sql };
  }
}
