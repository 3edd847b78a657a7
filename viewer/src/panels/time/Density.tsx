import { useMemo } from "react";
import { fetchHistogram } from "../../api/client";
import type { Histogram } from "../../api/types";
import type { Scope } from "../../state/neighbour";
import { fractionOf, spanOf } from "../../state/timeRange";
import type { TimeView } from "../../state/timeView";
import { useQuery } from "../../state/useQuery";
import { useSlowly } from "../../state/useSlowly";
import { useStable } from "../../state/useStable";
import { countOf, percent } from "../../ui/format";

const PIXELS_PER_BUCKET = 3;
/** Of the lane's height, so that a lone message shows beside a burst. */
const LEAST_BAR = 0.15;

/** In a range shorter than this, a second's lag would show as a gap at the live edge. */
const SHORT_RANGE = 60_000_000_000n;

/** Bars one unit wide, in a box one unit high. */
function outline(counts: number[]): string {
  const most = Math.max(...counts);
  const bar = (count: number, index: number) => {
    const height = LEAST_BAR + (1 - LEAST_BAR) * (count / most);
    return count > 0 ? `M${index} 1v${-height.toFixed(3)}h1V1z` : "";
  };
  return counts.map(bar).join("");
}

/** Asks at once when the user changes the view, and about once a second as a long range grows. */
function useHistogram({ scope, view, width }: Props): Histogram | undefined {
  const { range, zoomed, live } = view;
  const subject = { ...scope, timeline: view.timeline.name };
  const buckets = Math.ceil(width / PIXELS_PER_BUCKET);
  const isShort = view.timeline.kind !== "sequence" && spanOf(range) < SHORT_RANGE;
  const urgent =
    isShort || (zoomed && !live) ? `${range.start} ${range.end}` : zoomed && spanOf(range);
  const held = useSlowly(JSON.stringify([subject, String(urgent)]), useStable(range));
  const outcome = useQuery(
    buckets > 0 ? { subject, buckets, range: held } : undefined,
    (asked, server) => fetchHistogram({ ...asked.subject, ...asked.range, buckets }, server),
    { slow: true },
  );
  const fits = JSON.stringify(outcome?.request.subject) === JSON.stringify(subject);
  return fits ? outcome?.answer : undefined;
}

interface Props {
  scope: Scope;
  view: TimeView;
  /** In pixels. */
  width: number;
}

/** How many messages there are at each time of the range on show. */
export function Density(props: Props) {
  const histogram = useHistogram(props);
  const path = useMemo(() => outline(histogram?.counts ?? []), [histogram]);
  if (!histogram || histogram.counts.length === 0) return null;

  const { start, width, counts, exact } = histogram;
  const from = fractionOf(start, props.view.range);
  const to = fractionOf(start + width * BigInt(counts.length), props.view.range);
  const total = countOf(
    counts.reduce((sum, count) => sum + count),
    "message",
  );
  return (
    <svg
      className="density"
      role="img"
      aria-label={`${exact ? "" : "About "}${total} of ${props.scope.topic ?? "all topics"}`}
      viewBox={`0 0 ${counts.length} 1`}
      preserveAspectRatio="none"
      style={{ left: percent(from), width: percent(to - from) }}
    >
      <path d={path} />
    </svg>
  );
}
