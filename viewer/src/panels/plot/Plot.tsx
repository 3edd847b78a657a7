import { useMemo, useRef, useState } from "react";
import { MAX_BUCKETS } from "../../api/client";
import type { PanelProps } from "../../state/panelKind";
import { type Series, seriesId, toggleSeries } from "../../state/series";
import { fractionOf, timeAt } from "../../state/timeRange";
import {
  seek,
  showEverything,
  type TimeView,
  wheelActions,
  zoomToPart,
} from "../../state/timeView";
import { useStable } from "../../state/useStable";
import { Gone } from "../../ui/Gone";
import { Notice } from "../../ui/Notice";
import { useSize } from "../../ui/useSize";
import { ChartCanvas } from "./ChartCanvas";
import { composeFrame, describePlot, type Frame, MARGIN } from "./frame";
import { Gestures } from "./Gestures";
import { Legend } from "./Legend";
import { Markers } from "./Markers";
import { layOut } from "./scene";
import { useTraces } from "./useTraces";

interface Props extends PanelProps<{ series: Series[] }> {
  view: TimeView;
}

/** Fetches the series, of which there must be one, and draws them. */
export function Plot(props: Props) {
  const { recording, view, onSettings } = props;
  const series = useStable(props.settings.series);
  const area = useRef<HTMLDivElement>(null);
  const size = useSize(area);
  const [hover, setHover] = useState<number>();

  const buckets = Math.min(MAX_BUCKETS, size.width - MARGIN.leastLeft - MARGIN.right);
  const traces = useTraces(recording, series, view, buckets);
  const axis = useStable({ range: view.range, timeline: view.timeline });
  const { placed, frame, description } = useMemo(() => {
    const placed = series.map((one) => layOut(one, traces?.get(seriesId(one)), axis));
    const frame = composeFrame(placed, axis, size);
    return { placed, frame, description: describePlot(frame, axis) };
  }, [series, traces, axis, size]);

  return (
    <>
      <div ref={area} className="plot-area">
        {buckets > 0 && <ChartCanvas series={series} frame={frame} description={description} />}
        <Overlay {...props} frame={frame} hover={hover} onHover={setHover} />
      </div>
      <Legend
        placed={placed}
        probe={{ hover, cursor: fractionOf(view.cursor, view.range), pixel: 1 / buckets }}
        onRemove={(source) => onSettings({ series: toggleSeries(series, source) })}
      />
    </>
  );
}

interface OverlayProps extends Props {
  frame: Frame;
  hover: number | undefined;
  onHover: (x: number | undefined) => void;
}

function Overlay({ view, following, onTime, frame, hover, onHover }: OverlayProps) {
  const { range } = view;
  const all = [...frame.lines, ...frame.lanes];
  const gone = all.flatMap((one) => one.gone ?? []);
  const drawn = frame.valueTicks.length > 0 || frame.lanes.some(({ bands }) => bands.length > 0);
  const blank = !drawn && !all.some((one) => one.loading);
  const error = all.find((one) => one.error !== undefined)?.error;
  const { top, right, bottom } = MARGIN;
  return (
    <div className="plot-overlay" style={{ top, right, bottom, left: frame.marginLeft }}>
      {blank && (
        <Notice icon={error ? "warning" : "plot"} title="No values to draw">
          {error ?? `These fields have none in this range of ${view.timeline.name}.`}
        </Notice>
      )}
      {gone.length > 0 && (
        <Gone
          from={Math.min(...gone.map(({ from }) => from))}
          to={Math.max(...gone.map(({ to }) => to))}
          label="Gone values"
        />
      )}
      <Gestures
        onHover={onHover}
        onPick={(x) => onTime(seek(view, timeAt(x, range)))}
        onSelect={(from, to) => onTime(zoomToPart(view, from, to))}
        {...wheelActions(view, following, onTime)}
        onReset={() => onTime(showEverything(view))}
      >
        <Markers view={view} frame={frame} hover={hover} />
      </Gestures>
    </div>
  );
}
