import "./plot.css";
import type { PanelProps } from "../../state/panelKind";
import type { Series } from "../../state/series";
import { Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Plot } from "./Plot";

export interface PlotSettings {
  series: Series[];
}

export function PlotPanel(props: PanelProps<PlotSettings>) {
  const { view, settings, following } = props;
  return (
    <Panel className="plot">
      {!view ? (
        <Notice icon="plot" title="No data over time">
          This recording has no message with a time{following && " yet"}.
        </Notice>
      ) : settings.series.length === 0 ? (
        <Notice icon="plot" title="Nothing is plotted">
          Open a topic and choose a numeric or boolean field.
        </Notice>
      ) : (
        <Plot {...props} view={view} />
      )}
    </Panel>
  );
}
