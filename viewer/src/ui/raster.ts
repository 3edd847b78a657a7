import { type ColorMap, colorTable, SHADES } from "./colorMaps";

/** A grid of cells, row by row from the top, each with a value in every channel. */
export interface Raster {
  width: number;
  height: number;
  channels: number;
  values: ArrayLike<number | bigint>;
}

export interface ValueRange {
  min: number;
  max: number;
}

/** How values become colours. Those outside the range get the colour of its nearer end. */
export interface Shading {
  range: ValueRange;
  /** One channel to show through a map. Without it, the first three are red, green and blue. */
  mapped?: { channel: number; map: ColorMap };
  /** If the last channel is opacity, its value for an opaque cell. */
  opaque?: number;
  /** A value that stands for no measurement. Like NaN, it is left transparent. */
  missing?: number;
}

/** The cells `first`, `first + step` and so on, along one axis. */
export interface Stride {
  first: number;
  step: number;
  count: number;
}

export function valuesAt(raster: Raster, column: number, row: number): (number | bigint)[] {
  const start = (row * raster.width + column) * raster.channels;
  return Array.from({ length: raster.channels }, (_, at) => raster.values[start + at] ?? 0);
}

/** Of the finite values in some channels, other than `missing`. */
export function rangeOf(raster: Raster, channels: number[], missing?: number): ValueRange {
  const { values } = raster;
  let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const channel of channels) {
    for (let at = channel; at < values.length; at += raster.channels) {
      const value = Number(values[at]);
      if (value === missing || !Number.isFinite(value)) continue;
      if (value < min) min = value;
      if (value > max) max = value;
    }
  }
  return min <= max ? { min, max } : { min: 0, max: 1 };
}

/** Gives a value's shade, unrounded and unclamped. */
function shadeScale({ min, max }: ValueRange): (value: number) => number {
  const top = SHADES - 1;
  if (min === max) return (value) => (value === min ? top / 2 : Math.sign(value - min) * top);
  // Halved, since the span between two doubles may overflow.
  const halfSpan = max / 2 - min / 2;
  return (value) => ((value / 2 - min / 2) / halfSpan) * top;
}

/** Cameras and video need no shading, and bring the most pixels. Gives false for anything else. */
function copyColors({ values, channels }: Raster, shading: Shading, { data }: ImageData): boolean {
  const isBytes = values instanceof Uint8Array || values instanceof Uint8ClampedArray;
  const isPlain = !shading.mapped && shading.range.min === 0 && shading.range.max === 255;
  if (!isBytes || !isPlain || values.length / channels !== data.length / 4) return false;
  if (channels === 4) {
    data.set(values);
    return true;
  }
  for (let from = 0, to = 0; to < data.length; from += channels, to += 4) {
    data[to] = values[from] ?? 0;
    data[to + 1] = values[from + 1] ?? 0;
    data[to + 2] = values[from + 2] ?? 0;
    data[to + 3] = 255;
  }
  return true;
}

export function paint(raster: Raster, shading: Shading, columns: Stride, rows: Stride): ImageData {
  const image = new ImageData(columns.count, rows.count);
  if (copyColors(raster, shading, image)) return image;

  const { values, channels } = raster;
  const { mapped, opaque, missing } = shading;
  const bytes = image.data;
  const pixels = new Uint32Array(bytes.buffer);
  const table = mapped && colorTable(mapped.map);
  const channel = mapped?.channel ?? 0;
  const shadeOf = shadeScale(shading.range);

  for (let y = 0, pixel = 0; y < rows.count; y++) {
    let at = ((rows.first + y * rows.step) * raster.width + columns.first) * channels;
    for (let x = 0; x < columns.count; x++, pixel++, at += columns.step * channels) {
      const value = Number(values[at + channel]);
      if (Number.isNaN(value) || value === missing) continue;
      if (table) {
        pixels[pixel] = table[Math.max(0, Math.min(SHADES - 1, Math.round(shadeOf(value))))] ?? 0;
      } else {
        bytes[pixel * 4] = shadeOf(value);
        bytes[pixel * 4 + 1] = shadeOf(Number(values[at + 1]));
        bytes[pixel * 4 + 2] = shadeOf(Number(values[at + 2]));
      }
      bytes[pixel * 4 + 3] = opaque ? (Number(values[at + channels - 1]) / opaque) * 255 : 255;
    }
  }
  return image;
}
