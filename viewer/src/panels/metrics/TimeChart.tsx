import { type PointerEvent, useRef, useState } from "react";
import type { MetricsField } from "../../api/metrics";
import { extentOf, heightOf, withMargin } from "../../state/extent";
import { PIXELS_PER_DIGIT, valueTicks } from "../../state/ticks";
import { clamp } from "../../ui/clamp";
import { useSize } from "../../ui/useSize";
import { Line } from "./Line";
import { labelOf } from "./labels";
import type { Series } from "./loadDashboard";
import { formatMeasure, numberOf } from "./measureFormat";
import { periodName } from "./periods";
import { formatInstant, formatSpan, timeLabels } from "./timeAxis";

const MARGIN = { top: 6, right: 10, bottom: 20 };
/** An axis that is ticked for less than this may get only one label, and so no scale. */
const LEAST_AXIS_HEIGHT = 160;

interface Props {
  series: Series;
  measure: MetricsField;
  compare: boolean;
}

export function TimeChart({ series, measure, compare }: Props) {
  const area = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(area);
  const [pointerX, setPointerX] = useState<number>();
  const { points, grain, startMs, endMs } = series;
  const previousName = `${measure.name}_previous`;
  const current = points.map(({ row }) => numberOf(row[measure.name]));
  const previous = compare ? points.map(({ row }) => numberOf(row[previousName])) : [];
  const found = extentOf([...current, ...previous]);
  const extent = withMargin(found ?? { min: 0, max: 1 });

  const floor = height - MARGIN.bottom;
  const yAt = (fraction: number) => floor - fraction * (floor - MARGIN.top);
  const ticks = valueTicks(extent, Math.max(LEAST_AXIS_HEIGHT, floor - MARGIN.top));
  const formatted = ticks.map(({ at, label }) => ({
    at,
    label: formatMeasure(measure, Number(label)),
  }));
  // A format may be too coarse for a narrow axis.
  const distinct = new Set(formatted.map(({ label }) => label)).size === ticks.length;
  const levels = distinct ? formatted : ticks;
  const left = Math.max(3, ...levels.map(({ label }) => label.length)) * PIXELS_PER_DIGIT + 8;
  const across = width - left - MARGIN.right;
  const lastIndex = points.length - 1;
  const xAt = (index: number) => left + across * (lastIndex > 0 ? index / lastIndex : 0.5);
  const spotsOf = (values: (number | null)[]) =>
    values.map((value, index) =>
      value === null ? null : { x: xAt(index), y: yAt(heightOf(value, extent)) },
    );
  const isPartial = (index: number) => {
    const timeMs = points[index]?.timeMs ?? startMs;
    return timeMs < startMs || timeMs + grain.ms > endMs;
  };

  const pointed =
    pointerX === undefined ? -1 : Math.round(clamp((pointerX - left) / across, 0, 1) * lastIndex);
  const point = points[pointed];
  const marked = spotsOf(current)[pointed];
  const follow = (event: PointerEvent) =>
    setPointerX(event.clientX - event.currentTarget.getBoundingClientRect().left);
  const title = `${labelOf(measure)} per ${periodName(grain.period)}`;

  return (
    <figure className="metrics-chart">
      <figcaption>
        <h3 className="clipped">{title}</h3>
        {point ? (
          <p className="metrics-readout clipped">
            <strong>{formatMeasure(measure, point.row[measure.name])}</strong>
            {compare && ` from ${formatMeasure(measure, point.row[previousName])}`}
            {` at ${formatInstant(point.timeMs, grain.ms)}${isPartial(pointed) ? " (partial)" : ""}`}
          </p>
        ) : (
          <p className="clipped">{formatSpan(series)}</p>
        )}
        {compare && <p className="metrics-key">Period before</p>}
      </figcaption>
      <div ref={area} onPointerMove={follow} onPointerLeave={() => setPointerX(undefined)}>
        {!found && <p className="metrics-vacant">No numbers to chart in this range</p>}
        {found && across > 0 && (
          <svg width={width} height={height} role="img" aria-label={title}>
            {levels.map(({ at, label }) => (
              <g key={at} className="level" transform={`translate(0 ${Math.round(yAt(at)) + 0.5})`}>
                <line x1={left} x2={left + across} />
                <text x={left - 8}>{label}</text>
              </g>
            ))}
            {timeLabels(series, across)
              .filter(({ index, label }) => xAt(index) + label.length * 3 < width)
              .map(({ index, label }) => (
                <text key={index} x={xAt(index)} y={height - 4}>
                  {label}
                </text>
              ))}
            {compare && (
              <Line className="previous" spots={spotsOf(previous)} isPartial={isPartial} />
            )}
            <Line
              className="current"
              spots={spotsOf(current)}
              isPartial={isPartial}
              floor={floor}
            />
            {point && <path className="pointer" d={`M${xAt(pointed)},${MARGIN.top}V${floor}`} />}
            {marked && <circle cx={marked.x} cy={marked.y} r={4} />}
          </svg>
        )}
      </div>
    </figure>
  );
}
