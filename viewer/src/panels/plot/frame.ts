import { extentOf, withMargin } from "../../state/extent";
import { PIXELS_PER_DIGIT, timeTicks, valueTicks } from "../../state/ticks";
import { formatPosition } from "../../state/timeFormat";
import { formatReading } from "../../ui/format";
import type { Size } from "../../ui/useSize";
import { type Frame, MARGIN } from "./Chart";
import type { Axis, Line } from "./scene";

/** Fits axes to `lines`. */
export function composeFrame(lines: Line[], view: Axis, size: Size): Frame {
  const values = extentOf(lines.flatMap((line) => line.values));
  const extent = withMargin(values ?? { min: 0, max: 0 });
  const ticks = values ? valueTicks(extent, size.height - MARGIN.top - MARGIN.bottom) : [];
  const labelWidths = ticks.map(({ label }) => label.length * PIXELS_PER_DIGIT + 14);
  const marginLeft = Math.max(MARGIN.leastLeft, ...labelWidths);
  return {
    size,
    marginLeft,
    lines,
    extent,
    valueTicks: ticks,
    timeTicks: timeTicks(view.range, view.timeline, size.width - marginLeft - MARGIN.right),
  };
}

export function describePlot(lines: Line[], { range, timeline }: Axis): string {
  const values = extentOf(lines.flatMap((line) => line.values));
  const times = `${formatPosition(range.start, timeline)} to ${formatPosition(range.end, timeline)}`;
  if (!values) return `Plot of ${times}, with no values`;
  return `Plot of ${times}, with values from ${formatReading(values.min)} to ${formatReading(values.max)}`;
}
