import { format } from "d3-format";
import type { MetricsField, MetricsRow } from "../../api/metrics";
import { formatMeasure, numberOf } from "./measureFormat";

/** Keeps a digit of a small change, which would otherwise read as none. */
function formatRatio(ratio: number): string {
  return format(ratio < 0.001 ? ".3~%" : ",.1~%")(ratio);
}

/** How a measure moved since the period before. Nothing says which way is good, so none is red. */
export function Change({ measure, row }: { measure: MetricsField; row: MetricsRow }) {
  const delta = numberOf(row[`${measure.name}_delta`]);
  const ratio = numberOf(row[`${measure.name}_delta_ratio`]);
  if (delta === null) return <span className="metrics-change">–</span>;
  // There is no ratio to zero, and one to a negative number has the wrong sign.
  const size =
    ratio === null ? formatMeasure(measure, Math.abs(delta)) : formatRatio(Math.abs(ratio));
  const sign = delta === 0 || size === "0%" ? "" : delta > 0 ? "+" : "−";
  return <span className="metrics-change">{sign + size}</span>;
}
