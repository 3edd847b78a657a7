import { useState } from "react";
import { askingOnce } from "../../api/asker";
import { stringifyExact } from "../../api/json";
import { fetchViews, type MetricsView } from "../../api/metrics";
import { type DashboardRequest, loadDashboard } from "./loadDashboard";
import type { MetricsSettings } from "./settings";
import { useKeptQuery } from "./useKeptQuery";

/** Leaves out the settings that the view has no use for. Gives nothing if it has not loaded. */
function requestFor(view: MetricsView, settings: MetricsSettings): DashboardRequest | undefined {
  const { grain, filters } = settings;
  const measure = view.measures.find(({ name }) => name === settings.measure) ?? view.measures[0];
  const last = view.timeseries === null ? undefined : settings.last;
  const compare = settings.compare && last !== undefined;
  return measure && { view, measure, last, grain, compare, filters };
}

/** The project's views and the chosen one's numbers, refreshed about once a second as data comes. */
export function useDashboard(settings: MetricsSettings) {
  const [refreshes, setRefreshes] = useState(0);
  const listing = useKeptQuery("views", String(refreshes), (_, server) => fetchViews(server));
  const views = listing?.answer;
  const view =
    settings.view === undefined
      ? (views?.find(({ connector }) => connector !== null) ?? views?.[0])
      : views?.find(({ name }) => name === settings.view);

  const wanted = view && requestFor(view, settings);
  // No event tells of a change to an external table, so it is asked only when the user does.
  const latest = useKeptQuery(wanted, stringifyExact([refreshes, view]), (request, server) =>
    loadDashboard(request, view?.connector === "recordings" ? server : askingOnce(server.signal)),
  );
  const outcome = wanted && latest?.question.view.name === view?.name ? latest : undefined;

  return {
    views,
    view,
    /** What `dashboard` answers, which lags the settings while `isOutdated`. */
    answered: outcome?.question,
    dashboard: outcome?.answer,
    isOutdated: stringifyExact(outcome?.question) !== stringifyExact(wanted),
    error: listing?.error ?? (wanted ? outcome?.error : (view?.error ?? undefined)),
    refresh: () => setRefreshes(refreshes + 1),
  };
}
