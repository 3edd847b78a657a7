/** Evenly spaced colours, from the least value to the greatest. */
const STOPS = {
  grey: "000000 ffffff",
  viridis: "440154 472d7b 3b528b 2c728e 21918c 28ae80 5ec962 addc30 fde725",
  inferno: "000004 210c4a 57106e 8a226a bc3754 e45a31 f98e09 f9cb35 fcffa4",
  turbo: "30123b 4559cb 3e9bfe 19d5cd 46f884 a4fc3c e1dd37 fea431 f05b12 c32503 7a0403",
  // Turbo without its dark ends, which points would lose against a dark background.
  rainbow: "5666e8 3e9bfe 19d5cd 46e070 c4e034 fea431 e8401c",
  diverging: "2166ac 92c5de f7f7f7 f4a582 b2182b",
};

export type ColorMap = keyof typeof STOPS;

export const COLOR_MAPS = Object.keys(STOPS) as ColorMap[];

/** How many colours a map's table has. */
export const SHADES = 256;

export function isColorMap(name: unknown): name is ColorMap {
  return COLOR_MAPS.some((map) => map === name);
}

/** Each shade as one element, whose bytes are R, G, B and A. */
export function colorTable(map: ColorMap): Uint32Array {
  const stops = STOPS[map].split(" ").map((hex) => Number.parseInt(hex, 16));
  const bytes = new Uint8ClampedArray(SHADES * 4).fill(255);
  for (let shade = 0; shade < SHADES; shade++) {
    const place = (shade / (SHADES - 1)) * (stops.length - 1);
    const [below = 0, above = below] = stops.slice(Math.floor(place));
    for (const [channel, shift] of [16, 8, 0].entries()) {
      const [from, to] = [(below >> shift) & 0xff, (above >> shift) & 0xff];
      bytes[shade * 4 + channel] = from + (to - from) * (place % 1);
    }
  }
  return new Uint32Array(bytes.buffer);
}

export function cssGradient(map: ColorMap): string {
  return `linear-gradient(to right, #${STOPS[map].replaceAll(" ", ", #")})`;
}
