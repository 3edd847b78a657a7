import { useMemo, useRef, useState } from "react";
import { MAX_BUCKETS } from "../../api/client";
import type { PanelProps } from "../../state/panelKind";
import { type Series, seriesId, toggleSeries } from "../../state/series";
import { fractionOf, scaleRange, timeAt } from "../../state/timeRange";
import { seek, showEverything, type TimeView, zoomTo } from "../../state/timeView";
import { useStable } from "../../state/useStable";
import { Notice } from "../../ui/Notice";
import { useSize } from "../../ui/useSize";
import { type Frame, MARGIN } from "./Chart";
import { ChartCanvas } from "./ChartCanvas";
import { composeFrame, describePlot } from "./frame";
import { Gestures } from "./Gestures";
import { Legend } from "./Legend";
import { Markers } from "./Markers";
import { type Line, latestPoint, layOut, nearestPoint } from "./scene";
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
  const { frame, description } = useMemo(() => {
    const lines = series.map((one) => layOut(one, traces?.get(seriesId(one)), view));
    return { frame: composeFrame(lines, view, size), description: describePlot(lines, view) };
  }, [series, traces, view, size]);

  const cursor = fractionOf(view.cursor, view.range);
  function pointOf(line: Line) {
    if (hover !== undefined) return nearestPoint(line, hover);
    return cursor >= 0 && cursor <= 1 ? latestPoint(line, cursor) : undefined;
  }

  return (
    <>
      <div ref={area} className="plot-area">
        {buckets > 0 && <ChartCanvas series={series} frame={frame} description={description} />}
        <Overlay {...props} frame={frame} hover={hover} onHover={setHover} />
      </div>
      <Legend
        lines={frame.lines}
        pointOf={pointOf}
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
  const show = (from: number, to: number) =>
    onTime(zoomTo(view, { start: timeAt(from, range), end: timeAt(to, range) }));
  // Zooming about the pointer would let go of the live edge that the user is watching.
  const holdsEdge = view.live && following;
  const blank = frame.valueTicks.length === 0 && !frame.lines.some((line) => line.loading);
  const error = frame.lines.find((line) => line.error !== undefined)?.error;
  const { top, right, bottom } = MARGIN;
  return (
    <div className="plot-overlay" style={{ top, right, bottom, left: frame.marginLeft }}>
      {blank && (
        <Notice icon={error ? "warning" : "plot"} title="No values to draw">
          {error ?? `These fields have none in this range of ${view.timeline.name}.`}
        </Notice>
      )}
      <Gestures
        onHover={onHover}
        onPick={(x) => onTime(seek(view, timeAt(x, range)))}
        onSelect={show}
        onZoom={(factor, x) => onTime(zoomTo(view, scaleRange(range, factor, holdsEdge ? 1 : x)))}
        onPan={(distance) => show(distance, 1 + distance)}
        onReset={() => onTime(showEverything(view))}
      >
        <Markers view={view} frame={frame} hover={hover} />
      </Gestures>
    </div>
  );
}
