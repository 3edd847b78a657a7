import "./plot.css";
import type { Recording } from "../../api/types";
import { fractionOf, scaleRange } from "../../state/timeRange";
import { type TimeView, zoomTo } from "../../state/timeView";
import type { Dispatch, Series } from "../../state/workspace";
import { IconButton } from "../../ui/IconButton";
import { Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Plot } from "./Plot";

interface Props {
  recording: Recording;
  series: Series[];
  view: TimeView | undefined;
  /** Whether the data may still grow. */
  following: boolean;
  dispatch: Dispatch;
}

function Tools({ view, dispatch }: { view: TimeView; dispatch: Dispatch }) {
  const cursor = fractionOf(view.cursor, view.range);
  const anchor = cursor >= 0 && cursor <= 1 ? cursor : 0.5;
  const zoomBy = (factor: number) =>
    dispatch({ type: "chooseTime", time: zoomTo(view, scaleRange(view.range, factor, anchor)) });
  const fit = () => dispatch({ type: "chooseTime", time: zoomTo(view, view.timeline) });
  return (
    <>
      <span className="plot-hint soft clipped">
        Click to seek, drag or scroll to zoom, double-click to reset
      </span>
      <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(0.5)} />
      <IconButton icon="minus" label="Zoom out" disabled={!view.zoomed} onClick={() => zoomBy(2)} />
      <IconButton icon="fit" label="Show all time" disabled={!view.zoomed} onClick={fit} />
      <button
        type="button"
        className="button quiet"
        onClick={() => dispatch({ type: "clearSeries" })}
      >
        Clear
      </button>
    </>
  );
}

export function PlotPanel({ view, ...props }: Props) {
  if (view && props.series.length > 0) {
    return (
      <Panel title="Plot" className="plot" tools={<Tools view={view} dispatch={props.dispatch} />}>
        <Plot {...props} view={view} />
      </Panel>
    );
  }
  return (
    <Panel title="Plot" className="plot">
      {view ? (
        <Notice icon="plot" title="Nothing is plotted">
          Open a topic and choose a numeric or boolean field.
        </Notice>
      ) : (
        <Notice icon="plot" title="No data over time">
          This recording has no message with a time{props.following && " yet"}.
        </Notice>
      )}
    </Panel>
  );
}
