import type { Place } from "../../api/gps";

// WGS 84.
const RADIUS = 6_378_137;
const ECCENTRICITY_SQUARED = 6.69437999014e-3;
const DEGREE = Math.PI / 180;

export const METRES_PER_DEGREE = RADIUS * DEGREE;

/** Metres from a projection's origin. */
export interface Flat {
  east: number;
  north: number;
}

/** Metres from the earth's centre. */
type Vector = readonly [number, number, number];

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

function add(a: Vector, b: Vector, factor: number): Vector {
  return [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];
}

function vectorOf({ latitude, longitude }: Place): Vector {
  const sine = Math.sin(latitude * DEGREE);
  const normal = RADIUS / Math.sqrt(1 - ECCENTRICITY_SQUARED * sine * sine);
  const fromAxis = normal * Math.cos(latitude * DEGREE);
  return [
    fromAxis * Math.cos(longitude * DEGREE),
    fromAxis * Math.sin(longitude * DEGREE),
    normal * (1 - ECCENTRICITY_SQUARED) * sine,
  ];
}

/**
 * Flattens the earth about an origin, so that distances and directions from there are true. It
 * goes through points in space, and so the antimeridian and the poles are places like any other.
 */
export class Projection {
  readonly #origin: Vector;
  readonly #east: Vector;
  readonly #north: Vector;
  readonly #up: Vector;

  constructor(origin: Place) {
    const [latitude, longitude] = [origin.latitude * DEGREE, origin.longitude * DEGREE];
    const [sine, cosine] = [Math.sin(latitude), Math.cos(latitude)];
    const outwards: Vector = [Math.cos(longitude), Math.sin(longitude), 0];
    this.#origin = vectorOf(origin);
    this.#east = [-outwards[1], outwards[0], 0];
    this.#north = add([0, 0, cosine], outwards, -sine);
    this.#up = add([0, 0, sine], outwards, cosine);
  }

  flatten(place: Place): Flat {
    const offset = add(vectorOf(place), this.#origin, -1);
    const [east, north] = [dot(offset, this.#east), dot(offset, this.#north)];
    const across = Math.hypot(east, north);
    const along = RADIUS * Math.atan2(across, RADIUS + dot(offset, this.#up));
    const stretch = across > 0 ? along / across : 1;
    return { east: east * stretch, north: north * stretch };
  }

  /** Undoes `flatten`: within a millimetre near the origin, and roughly a continent away. */
  placeAt({ east, north }: Flat): Place {
    const angle = Math.hypot(east, north) / RADIUS;
    const shrink = angle > 0 ? Math.sin(angle) / angle : 1;
    const below = add(this.#origin, this.#up, RADIUS * (Math.cos(angle) - 1));
    const [x, y, z] = add(add(below, this.#east, east * shrink), this.#north, north * shrink);
    return {
      latitude: Math.atan2(z, Math.hypot(x, y) * (1 - ECCENTRICITY_SQUARED)) / DEGREE,
      longitude: Math.atan2(y, x) / DEGREE,
    };
  }
}
