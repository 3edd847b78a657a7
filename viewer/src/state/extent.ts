/** The values that an axis spans. */
export interface Extent {
  min: number;
  max: number;
}

/** The least and the greatest value, or nothing if there is no value. */
export function extentOf(values: (number | null)[]): Extent | undefined {
  let [min, max] = [Infinity, -Infinity];
  for (const value of values) {
    if (value === null) continue;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }
  return min <= max ? { min, max } : undefined;
}

// Programs log the largest double for "unknown", and unset memory reads as the smallest.
// Between these two, an axis' arithmetic neither overflows nor underflows.
const HUGE = 1e307;
const TINY = 1e-290;

function drawable(value: number): number {
  return Math.abs(value) < TINY ? 0 : Math.min(HUGE, Math.max(-HUGE, value));
}

/** Leaves air above and below the lines, and gives a flat line a height to sit in. */
export function withMargin(extent: Extent): Extent {
  const [min, max] = [drawable(extent.min), drawable(extent.max)];
  const size = Math.max(Math.abs(min), Math.abs(max));
  const flat = max - min <= size * 1e-13;
  const margin = flat ? size / 10 || 1 : (max - min) * 0.06;
  return { min: min - margin, max: max + margin };
}

export function heightOf(value: number, { min, max }: Extent): number {
  return (drawable(value) - min) / (max - min);
}
