import type { Focus, Place, Track } from "../../api/gps";
import { decimalStep } from "../../state/ticks";
import { clamp } from "../../ui/clamp";
import type { Size } from "../../ui/useSize";
import { type Flat, METRES_PER_DEGREE, Projection } from "./projection";

const SCALES = { least: 0.001, most: 200_000 };
/** What a robot that stands still is shown in. */
const LEAST_FITTED_METRES = 10;
const FIT_MARGIN = 28;
/** The origin, and the grid with it, stays put until the view has moved about this far. */
const ORIGIN_STEP_DEGREES = 0.1;

export interface Camera {
  centre: Place;
  metresPerPixel: number;
}

/** CSS pixels from the top left. */
export interface Pixel {
  x: number;
  y: number;
}

function snap({ latitude, longitude }: Place, step: number): Place {
  return {
    latitude: clamp(Math.round(latitude / step) * step, -90, 90),
    longitude: clamp(Math.round(longitude / step) * step, -180, 180),
  };
}

function limitScale(metresPerPixel: number): number {
  return clamp(metresPerPixel, SCALES.least, SCALES.most);
}

/** A camera applied to a canvas. */
export class Sight {
  readonly camera: Camera;
  readonly size: Size;
  readonly #projection: Projection;
  readonly #centre: Flat;

  constructor(camera: Camera, size: Size) {
    this.camera = camera;
    this.size = size;
    this.#projection = new Projection(snap(camera.centre, ORIGIN_STEP_DEGREES));
    this.#centre = this.#projection.flatten(camera.centre);
  }

  /** Where the grid's lines cross. */
  get origin(): Pixel {
    return this.#pixelOfFlat({ east: 0, north: 0 });
  }

  pixelOf(place: Place): Pixel {
    return this.#pixelOfFlat(this.#projection.flatten(place));
  }

  /** Moves the picture by some pixels. */
  panned(by: Pixel): Camera {
    const { metresPerPixel } = this.camera;
    const east = this.#centre.east - by.x * metresPerPixel;
    const north = this.#centre.north + by.y * metresPerPixel;
    return { centre: this.#projection.placeAt({ east, north }), metresPerPixel };
  }

  /** A factor above 1 zooms out. What is at `about`, by default the middle, stays there. */
  zoomed(factor: number, about?: Pixel): Camera {
    const metresPerPixel = limitScale(this.camera.metresPerPixel * factor);
    const share = metresPerPixel / this.camera.metresPerPixel - 1;
    const x = about ? (about.x - this.size.width / 2) * share : 0;
    const y = about ? (about.y - this.size.height / 2) * share : 0;
    return { centre: this.panned({ x, y }).centre, metresPerPixel };
  }

  #pixelOfFlat({ east, north }: Flat): Pixel {
    const { metresPerPixel } = this.camera;
    return {
      x: this.size.width / 2 + (east - this.#centre.east) / metresPerPixel,
      y: this.size.height / 2 - (north - this.#centre.north) / metresPerPixel,
    };
  }
}

export function placeOf(track: Track, index: number): Place {
  return { latitude: track.latitudes[index] ?? 0, longitude: track.longitudes[index] ?? 0 };
}

function fitAbout(origin: Place, tracks: Track[], { width, height }: Size): Camera {
  const projection = new Projection(origin);
  let [west, east, south, north] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const track of tracks) {
    for (let index = 0; index < track.times.length; index++) {
      const flat = projection.flatten(placeOf(track, index));
      [west, east] = [Math.min(west, flat.east), Math.max(east, flat.east)];
      [south, north] = [Math.min(south, flat.north), Math.max(north, flat.north)];
    }
  }
  const scaleFor = (metres: number, pixels: number) =>
    Math.max(LEAST_FITTED_METRES, metres) / Math.max(pixels / 2, pixels - 2 * FIT_MARGIN);
  const scale = Math.max(scaleFor(east - west, width), scaleFor(north - south, height));
  return {
    centre: projection.placeAt({ east: (west + east) / 2, north: (south + north) / 2 }),
    metresPerPixel: limitScale(scale),
  };
}

/** Shows all of the tracks. Left out if they have no point. */
export function fitted(tracks: Track[], size: Size): Camera | undefined {
  const first = tracks.find((track) => track.times.length > 0);
  if (!first || size.width === 0 || size.height === 0) return undefined;
  // A long track has another shape when it is seen from its middle.
  return fitAbout(fitAbout(placeOf(first, 0), tracks, size).centre, tracks, size);
}

/** What to ask the server for. It is in round steps, so that a small move asks for nothing. */
export function focusOf({ centre, metresPerPixel }: Camera, { width, height }: Size): Focus {
  const diagonal = Math.max(1, Math.hypot(width, height));
  const radius = 2 ** Math.ceil(Math.log2(diagonal * metresPerPixel));
  const tolerance = 2 ** Math.floor(Math.log2(metresPerPixel));
  return { ...snap(centre, radius / 4 / METRES_PER_DEGREE), radius, tolerance };
}

/** The grid's spacing: 1, 2 or 5 times a power of ten, and 40 to 100 pixels. */
export function gridMetres(metresPerPixel: number): number {
  return decimalStep(40 * metresPerPixel);
}

/** Such as `20 cm`, `3.5 m` or `12 km`. */
export function formatDistance(metres: number): string {
  const [unit, size] = metres >= 1000 ? ["km", 1000] : metres >= 1 ? ["m", 1] : ["cm", 0.01];
  return `${Number((metres / size).toPrecision(2))} ${unit}`;
}
