import "./plot.css";
import type { PanelProps } from "../../state/panelKind";
import { type Series, withSeries } from "../../state/series";
import { Notice } from "../../ui/Notice";
import { FieldTarget } from "./FieldTarget";
import { Plot } from "./Plot";

export interface PlotSettings {
  series: Series[];
}

export function PlotPanel(props: PanelProps<PlotSettings>) {
  const { view, settings, onSettings, following } = props;
  return (
    <FieldTarget onDrop={(source) => onSettings({ series: withSeries(settings.series, source) })}>
      {!view ? (
        <Notice icon="plot" title="No data over time">
          This recording has no message with a time{following && " yet"}.
        </Notice>
      ) : settings.series.length === 0 ? (
        <Notice icon="plot" title="Nothing is plotted">
          Open a topic, then click a number, boolean or string, or drag it here.
        </Notice>
      ) : (
        <Plot {...props} view={view} />
      )}
    </FieldTarget>
  );
}
