import { memo, useMemo, useRef } from "react";
import type { SqlResult } from "../../api/types";
import { heightOf } from "../../state/extent";
import { PIXELS_PER_DIGIT, valueTicks } from "../../state/ticks";
import { Notice } from "../../ui/Notice";
import { seriesColor } from "../../ui/theme";
import { type Size, useSize } from "../../ui/useSize";
import { type ChartData, toChartData } from "./chartData";

const MARGIN = { top: 8, right: 24, bottom: 20 };
/** The part of a category's room that its bars fill. */
const BAR_FILL = 0.7;

function Drawing({ data: { across, series, extent }, size }: { data: ChartData; size: Size }) {
  const height = size.height - MARGIN.top - MARGIN.bottom;
  const ticks = valueTicks(extent, height);
  const left = Math.max(4, ...ticks.map(({ label }) => label.length)) * PIXELS_PER_DIGIT + 14;
  const width = size.width - left - MARGIN.right;
  if (width <= 0 || height <= 0) return null;
  const x = (place: number) => left + place * width;
  const y = (level: number) => MARGIN.top + (1 - level) * height;

  // A query's rows have no order unless it asks for one, and a line needs one.
  const ordered = across.places
    .flatMap((place, row) => (place === null ? [] : { row, place }))
    .sort((a, b) => a.place - b.place);
  const barWidth = (BAR_FILL * width) / ordered.length / series.length;
  function outline(values: (number | null)[], index: number): string {
    let joined = false;
    const pieces = ordered.map(({ row, place }) => {
      const value = values[row] ?? null;
      const continues = joined;
      joined = value !== null;
      if (value === null) return "";
      const top = y(heightOf(value, extent));
      // A line of no length has round ends, so a lone value shows as a dot.
      if (!across.bars) return continues ? `L${x(place)} ${top}` : `M${x(place)} ${top}h0`;
      const start = x(place) + (index - series.length / 2) * barWidth;
      return `M${start} ${y(heightOf(0, extent))}V${top}h${barWidth}V${y(heightOf(0, extent))}z`;
    });
    return pieces.join("");
  }

  const names = series.map(({ name }) => name).join(", ");
  return (
    <svg role="img" aria-label={`Chart of ${names} by ${across.title}`} {...size}>
      {ticks.map(({ at, label }) => (
        <g key={at}>
          <line x1={left} x2={left + width} y1={y(at)} y2={y(at)} />
          <text x={left - 6} y={y(at) + 4} textAnchor="end">
            {label}
          </text>
        </g>
      ))}
      {across.ticks(width).map(({ at, label }) => (
        <text key={at} x={x(at)} y={size.height - 5} textAnchor="middle">
          {label}
        </text>
      ))}
      {series.map(({ name, values }, index) => (
        <path
          key={name}
          className={across.bars ? "bars" : "line"}
          style={{ color: seriesColor(index) }}
          d={outline(values, index)}
        />
      ))}
    </svg>
  );
}

function Chart({ data }: { data: ChartData }) {
  const area = useRef<HTMLDivElement>(null);
  const size = useSize(area);
  return (
    <>
      <div ref={area} className="result-chart">
        {size.height > 0 && <Drawing data={data} size={size} />}
      </div>
      <p className="result-legend">
        {data.series.map(({ name }, index) => (
          <span key={name}>
            <span className="dot" style={{ color: seriesColor(index) }} /> {name}
          </span>
        ))}
        <span className="soft">by {data.across.title}</span>
      </p>
    </>
  );
}

/** Memoised, since the rest of a live page renders ten times a second. */
export const ResultChart = memo(function ResultChart({ result }: { result: SqlResult }) {
  const data = useMemo(() => toChartData(result), [result]);
  if (data) return <Chart data={data} />;
  return (
    <Notice icon="plot" title="Nothing to chart">
      Select a time, a number or a name first, and then the numbers to draw against it.
    </Notice>
  );
});
