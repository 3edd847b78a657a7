import { seriesId } from "../../state/series";
import { formatInRange } from "../../state/ticks";
import { fractionOf, timeAt } from "../../state/timeRange";
import type { TimeView } from "../../state/timeView";
import { percent } from "../../ui/format";
import { seriesColor } from "../../ui/theme";
import { type Frame, levelOf } from "./frame";
import { nearestPoint } from "./scene";

interface Props {
  view: TimeView;
  frame: Frame;
  /** The pointer's position across the plot, if it is over it. */
  hover: number | undefined;
}

const inSight = (fraction: number) => fraction >= 0 && fraction <= 1;

/** The time cursor and what follows the pointer. They move without redrawing the canvas. */
export function Markers({ view, frame, hover }: Props) {
  const cursor = fractionOf(view.cursor, view.range);
  return (
    <>
      {!view.live && inSight(cursor) && (
        <div className="plot-cursor" style={{ left: percent(cursor) }} />
      )}
      {hover !== undefined && (
        <div className="plot-hover" style={{ left: percent(hover) }}>
          <span style={{ translate: percent(-hover) }}>
            {formatInRange(timeAt(hover, view.range), view.range, view.timeline)}
          </span>
        </div>
      )}
      {frame.lines.map((line) => {
        const point = hover === undefined ? undefined : nearestPoint(line, hover);
        if (!point || !inSight(point.x)) return null;
        const style = {
          left: percent(point.x),
          top: percent(1 - levelOf(point.value, frame)),
          color: seriesColor(line.series.color),
        };
        return <span key={seriesId(line.series)} className="dot plot-point" style={style} />;
      })}
    </>
  );
}
