import { PIXELS_PER_DIGIT } from "../../state/ticks";
import type { Series } from "./loadDashboard";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "./periods";

/** How much of a time in ISO 8601 tells grains of this length apart. */
function digitsFor(grainMs: number): number {
  if (grainMs >= 28 * DAY_MS) return "2024-01".length;
  if (grainMs >= DAY_MS) return "2024-01-01".length;
  if (grainMs >= MINUTE_MS) return "2024-01-01T00:00".length;
  return (grainMs >= SECOND_MS ? "2024-01-01T00:00:00" : "2024-01-01T00:00:00.00").length;
}

/** In UTC, as the grains are. */
export function formatInstant(timeMs: number, grainMs: number): string {
  return new Date(timeMs).toISOString().slice(0, digitsFor(grainMs)).replace("T", " ");
}

/** Gives the date once if it is the same at both ends. */
export function formatSpan({ startMs, endMs, grain }: Series): string {
  const precisionMs = Math.min(grain.ms, endMs - startMs);
  const [start, end] = [formatInstant(startMs, precisionMs), formatInstant(endMs, precisionMs)];
  const [date] = start.split(" ");
  return `${start} to ${end.replace(`${date} `, "")} UTC`;
}

const STRIDES = [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60, 120, 180, 300, 600, 1200, 3600];

/** The points to label along `width` pixels. They keep their labels as a live range slides. */
export function timeLabels({ points, grain, startMs, endMs }: Series, width: number) {
  const hiddenDate = endMs - startMs <= DAY_MS ? "2024-01-01 " : "2024-";
  const labelAt = (timeMs: number) =>
    formatInstant(timeMs, grain.ms).slice(grain.ms < DAY_MS ? hiddenDate.length : 0);
  const room = Math.max(1, width / (labelAt(startMs).length * PIXELS_PER_DIGIT + 24));
  const stride = STRIDES.find((each) => points.length / each <= room) ?? points.length;
  const first = Math.round((points[0]?.timeMs ?? 0) / grain.ms);
  return points.flatMap(({ timeMs }, index) =>
    (first + index) % stride === 0 ? [{ index, label: labelAt(timeMs) }] : [],
  );
}
