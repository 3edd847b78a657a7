// Colours stay in sRGB from the message to the screen, so an unlit one is drawn exactly as logged.

import { DataTexture, LinearFilter, LinearMipmapLinearFilter, Vector4 } from "three";
import { owned } from "./arrays";

export const AXIS_COLORS = [
  [226, 61, 66, 255],
  [52, 176, 74, 255],
  [52, 120, 240, 255],
];

/** From `#rrggbb`. */
export function bytesOf(color: string): Uint8Array {
  const packed = Number.parseInt(color.trim().slice(1), 16);
  return Uint8Array.of(packed >> 16, packed >> 8, packed, 255);
}

export function isTranslucent(colors: Uint8Array): boolean {
  for (let at = 3; at < colors.length; at += 4) if (colors[at] !== 255) return true;
  return false;
}

/**
 * The parts of a material that colour it. Its shader multiplies by `tint`, and where `EACH_COLORED`
 * is defined also by an attribute that the caller fills with `colors`.
 */
export function coloring(colors: Uint8Array, opacity: number) {
  const each = colors.length > 4;
  const tint = each ? new Vector4(1, 1, 1, 1) : new Vector4(...colors).divideScalar(255);
  tint.w *= opacity;
  const transparent = opacity < 1 || isTranslucent(colors);
  return { each, tint: { value: tint }, blending: { transparent, depthWrite: !transparent } };
}

/** One that is too large for the GPU keeps only every second pixel, or third, and so on. */
export function textureOf(rgba: Uint8Array, width: number, height: number, largest: number) {
  const step = Math.ceil(Math.max(width, height) / largest);
  const [columns, rows] = [Math.ceil(width / step), Math.ceil(height / step)];
  const bytes = step === 1 ? owned(rgba) : new Uint8Array(columns * rows * 4);
  for (let pixel = 0; step > 1 && pixel < columns * rows; pixel++) {
    const from = (Math.floor(pixel / columns) * width + (pixel % columns)) * step * 4;
    for (let part = 0; part < 4; part++) bytes[pixel * 4 + part] = rgba[from + part] ?? 0;
  }
  const texture = new DataTexture(bytes, columns, rows);
  texture.generateMipmaps = true;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.magFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}
