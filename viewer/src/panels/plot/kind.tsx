import * as v from "valibot";
import { definePanel } from "../../state/panelKind";
import { INDEX, SERIES_SOURCE, type Series, withSeries } from "../../state/series";
import { suggestFor } from "../../state/suggestion";
import { Icon } from "../../ui/Icon";
import { PlotPanel, type PlotSettings } from "./PlotPanel";

const SERIES = v.pipe(
  v.array(v.object({ ...SERIES_SOURCE.entries, color: v.optional(INDEX) })),
  v.transform((listed) => listed.reduce<Series[]>(withSeries, [])),
);

export const plotPanel = definePanel<PlotSettings>({
  id: "plot",
  title: "Plot",
  description: "Numbers and states over time",
  icon: <Icon name="plot" />,
  settings: v.object({ series: v.optional(SERIES, []) }),
  subject: ({ series }) => [...new Set(series.map(({ topic }) => topic))].join(", "),
  topics: {
    suits: (topic) => !topic.static,
    settingsFor: (topic, fields) => ({
      series: suggestFor(topic.name, fields).sources.reduce<Series[]>(withSeries, []),
    }),
  },
  View: PlotPanel,
});
