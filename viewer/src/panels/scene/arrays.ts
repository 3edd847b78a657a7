import { Box3, Vector3 } from "three";

/** Within this many metres of the origin, a GPU's floats are good to a tenth of a millimetre. */
const NEARBY = 1000;
const SAMPLES = 1024;
const OUTLIERS = 0.02;

/**
 * A view keeps its whole answer alive, and an unchanged marker outlives many answers. So a small
 * part of one is copied.
 */
export function owned<Values extends Float32Array | Uint32Array | Uint8Array>(
  values: Values,
): Values {
  return values.byteLength * 4 < values.buffer.byteLength ? (values.slice() as Values) : values;
}

export interface Centered {
  /** Relative to `origin`. */
  positions: Float32Array;
  origin: Vector3;
  bounds: Box3;
}

/**
 * Moves far positions next to an origin of their own. Its offset then cancels against the camera's
 * in doubles, and not on the GPU, where they would shake.
 */
export function centered(values: Float32Array): Centered {
  const bounds = new Box3().setFromArray(values);
  const origin = bounds.getCenter(new Vector3());
  if (origin.length() < Math.max(NEARBY, bounds.getSize(new Vector3()).length())) {
    return { positions: owned(values), origin: new Vector3(), bounds };
  }
  const offset = origin.toArray();
  return { positions: values.map((value, at) => value - (offset[at % 3] ?? 0)), origin, bounds };
}

/** The box around most of a cloud, since a few stray returns would make the rest tiny. */
export function boundsOfMost(positions: Float32Array): Box3 {
  const count = positions.length / 3;
  const taken = Math.min(count, SAMPLES);
  const skipped = Math.floor(taken * OUTLIERS);
  const bounds = new Box3();
  for (let axis = 0; axis < 3 && count > 0; axis++) {
    // Even steps could land on one ring of a lidar each time. The golden ratio's do not.
    const pick = (at: number) => (taken < count ? Math.floor(((at * 0.618034) % 1) * count) : at);
    const sorted = new Float32Array(taken)
      .map((_, at) => positions[pick(at) * 3 + axis] ?? 0)
      .sort();
    bounds.min.setComponent(axis, sorted[skipped] ?? 0);
    bounds.max.setComponent(axis, sorted[taken - 1 - skipped] ?? 0);
  }
  return bounds;
}

export function repeated(row: ArrayLike<number>, count: number): number[] {
  return Array.from({ length: row.length * count }, (_, at) => row[at % row.length] ?? 0);
}
