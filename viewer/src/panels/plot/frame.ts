import { type Extent, extentOf, heightOf, withMargin } from "../../state/extent";
import { PIXELS_PER_DIGIT, type Tick, timeTicks, valueTicks } from "../../state/ticks";
import { formatPosition } from "../../state/timeFormat";
import { formatReading } from "../../ui/format";
import type { Size } from "../../ui/useSize";
import { type Axis, isLane, type Lane, type Line } from "./scene";
import { MANY_STATES, nameOf } from "./stateStyle";

/** The space around the plotted area, in CSS pixels. The left side depends on its labels. */
export const MARGIN = { top: 10, right: 24, bottom: 26, leastLeft: 44 };

/** What the lanes may take of the plotted area's height, and each of them in CSS pixels. */
const LANES_BELOW_LINES = { share: 0.6, height: 38 };
const LANES_ALONE = { share: 1, height: 64 };
const ABOVE_LANES = 6;

const STATES_DESCRIBED = 12;

export interface Frame {
  size: Size;
  marginLeft: number;
  lines: Line[];
  lanes: Lane[];
  /** In CSS pixels. The lanes lie at the bottom of the plotted area. */
  laneHeight: number;
  /** How much of that area's height is theirs. The value axis has the rest. */
  laneShare: number;
  extent: Extent;
  timeTicks: Tick[];
  valueTicks: Tick[];
}

/** From 0 at the bottom of the plotted area to 1 at its top. */
export function levelOf(value: number, { extent, laneShare }: Frame): number {
  return laneShare + (1 - laneShare) * heightOf(value, extent);
}

/** Fits axes to the lines, and finds room for the lanes. */
export function composeFrame(placed: (Line | Lane)[], view: Axis, size: Size): Frame {
  const lanes = placed.filter(isLane);
  const lines = placed.filter((one): one is Line => !isLane(one));
  const height = Math.max(1, size.height - MARGIN.top - MARGIN.bottom);
  const most = lines.length > 0 ? LANES_BELOW_LINES : LANES_ALONE;
  const laneHeight = Math.min(most.height, Math.floor((height * most.share) / lanes.length));
  const laneShare = lanes.length > 0 ? (lanes.length * laneHeight + ABOVE_LANES) / height : 0;

  const values = extentOf(lines.flatMap((line) => line.values));
  const extent = withMargin(values ?? { min: 0, max: 0 });
  const ticks = values ? valueTicks(extent, height * (1 - laneShare)) : [];
  const labelWidths = ticks.map(({ label }) => label.length * PIXELS_PER_DIGIT + 14);
  const marginLeft = Math.max(MARGIN.leastLeft, ...labelWidths);
  return {
    size,
    marginLeft,
    lines,
    lanes,
    laneHeight,
    laneShare,
    extent,
    valueTicks: ticks.map((tick) => ({ ...tick, at: laneShare + (1 - laneShare) * tick.at })),
    timeTicks: timeTicks(view.range, view.timeline, size.width - marginLeft - MARGIN.right),
  };
}

export function describePlot({ lines, lanes }: Frame, { range, timeline }: Axis): string {
  const times = `${formatPosition(range.start, timeline)} to ${formatPosition(range.end, timeline)}`;
  const named = lanes
    .flatMap((lane) => lane.bands)
    .flatMap(({ states }) => (states.length > 0 ? states.map(nameOf) : MANY_STATES));
  const states = [...new Set(named)].slice(0, STATES_DESCRIBED).join(", ");
  const values = extentOf(lines.flatMap((line) => line.values));
  const contents = [
    states && `the states ${states}`,
    values && `values from ${formatReading(values.min)} to ${formatReading(values.max)}`,
  ];
  return `Plot of ${times}, with ${contents.filter(Boolean).join(" and ") || "no values"}`;
}
