import { useState } from "react";
import { stringifyExact } from "../../api/json";
import { fetchViews, type MetricsView } from "../../api/metrics";
import type { ServerState } from "../../api/types";
import { useQuery, useSlowVersion } from "../../state/useQuery";
import { type DashboardRequest, loadDashboard } from "./loadDashboard";
import type { MetricsSettings } from "./settings";

/** Leaves out the settings that the view has no use for. Gives nothing if it has not loaded. */
function requestFor(view: MetricsView, settings: MetricsSettings): DashboardRequest | undefined {
  const { grain, filters } = settings;
  const measure = view.measures.find(({ name }) => name === settings.measure) ?? view.measures[0];
  const last = view.timeseries === null ? undefined : settings.last;
  const compare = settings.compare && last !== undefined;
  return measure && { view, measure, last, grain, compare, filters };
}

/** The project's views and the chosen one's numbers, refreshed about once a second as data comes. */
export function useDashboard(settings: MetricsSettings, server: ServerState) {
  const [refreshes, setRefreshes] = useState(0);
  // The server does not say which topics a view reads, so any change counts.
  const version = useSlowVersion("", server.version);
  const listing = useQuery({ version, refreshes }, (_, signal) => fetchViews(signal));
  const views = listing?.answer;
  const view =
    settings.view === undefined
      ? (views?.find(({ connector }) => connector !== null) ?? views?.[0])
      : views?.find(({ name }) => name === settings.view);

  const wanted = view && requestFor(view, settings);
  // Asking after the listing keeps up with edits of the view. Other tables ignore the recordings.
  const edition = { ...listing?.request };
  if (view?.connector !== "recordings") delete edition.version;
  const latest = useQuery(wanted && { wanted, edition }, (request, signal) =>
    loadDashboard(request.wanted, signal),
  );
  const outcome = wanted && latest?.request.wanted.view.name === view?.name ? latest : undefined;

  return {
    views,
    view,
    /** What `dashboard` answers, which lags the settings while `isOutdated`. */
    answered: outcome?.request.wanted,
    dashboard: outcome?.answer,
    isOutdated: stringifyExact(outcome?.request.wanted) !== stringifyExact(wanted),
    error: listing?.error ?? (wanted ? outcome?.error : (view?.error ?? undefined)),
    refresh: () => setRefreshes(refreshes + 1),
  };
}
