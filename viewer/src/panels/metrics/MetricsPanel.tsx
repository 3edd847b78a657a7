import "./metrics.css";
import type { PanelProps } from "../../state/panelKind";
import { IconButton } from "../../ui/IconButton";
import { ErrorText, Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Picker } from "../../ui/Picker";
import { CacheStatus } from "./CacheStatus";
import { FilterChips } from "./FilterChips";
import { toggleFilter } from "./filters";
import { labelOf } from "./labels";
import { NoViews } from "./NoViews";
import type { MetricsSettings } from "./settings";
import { TimeChart } from "./TimeChart";
import { TimeControls } from "./TimeControls";
import { TopValues } from "./TopValues";
import { Totals } from "./Totals";
import { useDashboard } from "./useDashboard";
import { Warnings } from "./Warnings";

export function MetricsPanel({ settings, onSettings }: PanelProps<MetricsSettings>) {
  const { views, view, answered, dashboard, isOutdated, error, refresh } = useDashboard(settings);
  const { filters } = settings;
  // Filters belong to one view, so a change also pins the view that was only the default.
  const change = (changed: Partial<MetricsSettings>) =>
    onSettings({ ...settings, view: view?.name, ...changed });

  const tools = (
    <>
      {views && views.length > 0 && (
        <Picker
          label="Metrics view"
          value={view?.name ?? settings.view}
          options={views.map((each) => ({ value: each.name, label: labelOf(each) }))}
          onChange={(name) =>
            change({ view: name, measure: undefined, grain: undefined, filters: [] })
          }
        />
      )}
      {view?.timeseries && <TimeControls view={view} settings={settings} onChange={change} />}
      {view && (
        <FilterChips
          dimensions={view.dimensions}
          filters={filters}
          onChange={(kept) => change({ filters: kept })}
        />
      )}
      <div className="metrics-status">
        {dashboard && <CacheStatus answers={dashboard.answers} />}
        <IconButton icon="refresh" label="Refresh" onClick={refresh} />
      </div>
    </>
  );

  return (
    <Panel className="metrics" tools={tools}>
      <div className="metrics-body" aria-busy={isOutdated}>
        {error !== undefined && <ErrorText>{error}</ErrorText>}
        {views?.length === 0 && <NoViews />}
        {views && views.length > 0 && !view && (
          <Notice icon="warning" title={`The project has no view "${settings.view}"`}>
            Choose another above.
          </Notice>
        )}
        {view && <Warnings view={view} answers={dashboard?.answers ?? []} />}
        {isOutdated && !answered && <p className="metrics-vacant">Computing…</p>}
        {answered && dashboard && (
          <>
            {view?.description && <p className="metrics-about soft">{view.description}</p>}
            <Totals
              measures={answered.view.measures}
              totals={dashboard.totals}
              chosen={answered.measure.name}
              compare={answered.compare}
              onChoose={(measure) => change({ measure })}
            />
            <div className="metrics-detail">
              {dashboard.series && (
                <TimeChart
                  series={dashboard.series}
                  measure={answered.measure}
                  compare={answered.compare}
                />
              )}
              {dashboard.rankings.length > 0 && (
                <div className="metrics-rankings">
                  {dashboard.rankings.map((ranking) => (
                    <TopValues
                      key={ranking.dimension.name}
                      ranking={ranking}
                      measure={answered.measure}
                      compare={answered.compare}
                      filters={filters}
                      onToggle={(filter) => change({ filters: toggleFilter(filters, filter) })}
                    />
                  ))}
                </div>
              )}
            </div>
          </>
        )}
      </div>
    </Panel>
  );
}
