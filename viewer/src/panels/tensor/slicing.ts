import type { SliceChoice, Tensor } from "../../api/media";
import { clamp } from "../../ui/clamp";

function longestTwo(shape: number[]): [number, number] {
  const [first = 0, second = 0] = [...shape.keys()].sort(
    (a, b) => (shape[b] ?? 0) - (shape[a] ?? 0) || b - a,
  );
  return [Math.min(first, second), Math.max(first, second)];
}

/** The nearest choice that suits a shape, which may change from one message to the next. */
export function fitChoice({ dimensions, indices }: SliceChoice, shape: number[]): SliceChoice {
  if (shape.length < 2) return {};
  const fits = dimensions?.[0] !== dimensions?.[1] && dimensions?.every((at) => at < shape.length);
  return {
    dimensions: fits ? dimensions : longestTwo(shape),
    indices: shape.map((size, at) => clamp(indices?.[at] ?? 0, 0, size - 1)),
  };
}

/** Puts a dimension on the rows (0) or the columns (1). If it was on the other, the two swap. */
export function withDimension(
  [rows, columns]: [number, number],
  axis: 0 | 1,
  dimension: number,
): [number, number] {
  if (axis === 0) return [dimension, dimension === columns ? rows : columns];
  return [dimension === rows ? columns : rows, dimension];
}

export function dimensionName(tensor: Tensor, dimension: number): string {
  return tensor.dimension_names[dimension] || `dim ${dimension}`;
}
