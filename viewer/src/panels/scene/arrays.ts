import { Box3, Vector3 } from "three";

/** Within this many metres of the origin, a GPU's floats are good to a tenth of a millimetre. */
const NEARBY = 1000;
const SAMPLES = 256;
const OUTLIERS = 0.02;
const DIRECTIONS = [
  new Vector3(1, 0, 0),
  new Vector3(1, 1, 0),
  new Vector3(0, 1, 0),
  new Vector3(-1, 1, 0),
  new Vector3(0, 0, 1),
];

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

/**
 * The points at the edges of a cloud, but for a few stray returns that would make the rest tiny.
 * Unlike a box's corners, they do not stick out when the cloud is turned.
 */
export function edgesOfMost(positions: Float32Array): Vector3[] {
  const count = positions.length / 3;
  const taken = Math.min(count, SAMPLES);
  // Even steps could land on one ring of a lidar each time. The golden ratio's do not.
  const pick = (at: number) => (taken < count ? Math.floor(((at * 0.618034) % 1) * count) : at);
  const sample = Array.from({ length: taken }, (_, at) =>
    new Vector3().fromArray(positions, pick(at) * 3),
  );
  const skipped = Math.floor(taken * OUTLIERS);
  return DIRECTIONS.flatMap((direction) => {
    sample.sort((a, b) => a.dot(direction) - b.dot(direction));
    return [sample[skipped], sample.at(-1 - skipped)].flatMap((edge) => edge?.clone() ?? []);
  });
}

export function cornersOf({ min, max }: Box3): Vector3[] {
  return [min.x, max.x].flatMap((x) =>
    [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))),
  );
}

export function repeated(row: ArrayLike<number>, count: number): number[] {
  return Array.from({ length: row.length * count }, (_, at) => row[at % row.length] ?? 0);
}
