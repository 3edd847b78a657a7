import {
  Box3,
  DoubleSide,
  Mesh,
  NearestFilter,
  PlaneGeometry,
  ShaderMaterial,
  Vector3,
} from "three";
import type { GridShape } from "../../api/scene";
import { colorTable, SHADES } from "../../ui/colorMaps";
import { paint } from "../../ui/raster";
import { textureOf } from "./colors";
import type { Context, Drawing, Style } from "./drawing";

const vertexShader = `
  varying vec2 imageAt;

  void main() {
    imageAt = uv;
    gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0));
  }`;

const fragmentShader = `
  uniform sampler2D image;
  uniform float opacity;
  varying vec2 imageAt;

  void main() {
    gl_FragColor = texture2D(image, imageAt) * vec4(1.0, 1.0, 1.0, opacity);
  }`;

const OCCUPIED = 100;
const UNKNOWN = [128, 140, 152, 56];
/** The colours of a free cell and of an occupied one. */
const LIGHT = { free: [255, 255, 255], occupied: [20, 26, 34] };
const DARK = { free: [52, 63, 77], occupied: [236, 242, 248] };

/** A colour for each occupancy, by its byte. Free cells of a cost map show what is below. */
function occupancyTable({ costs, map, dark }: Style): Uint32Array {
  const table = new Uint32Array(256);
  const bytes = new Uint8ClampedArray(table.buffer);
  const shades = colorTable(map);
  const { free, occupied } = dark ? DARK : LIGHT;
  for (let value = 0; value < table.length; value++) {
    const part = value / OCCUPIED;
    if (costs) {
      if (part > 0 && part <= 1) table[value] = shades[Math.round(part * (SHADES - 1))] ?? 0;
    } else {
      const mixed = free.map((from, at) => from + ((occupied[at] ?? 0) - from) * part);
      bytes.set(part <= 1 ? [...mixed, 255] : UNKNOWN, value * 4);
    }
  }
  return table;
}

function cellsOf(shape: GridShape, style: Style): { rgba: Uint8Array; size: number[] } {
  if ("colors" in shape) return { rgba: shape.colors.values, size: shape.colors.shape };
  if ("occupancy" in shape) {
    const { values, shape: size } = shape.occupancy;
    const table = occupancyTable(style);
    const pixels = new Uint32Array(values.length);
    for (let at = 0; at < pixels.length; at++) pixels[at] = table[(values[at] ?? 0) & 0xff] ?? 0;
    return { rgba: new Uint8Array(pixels.buffer), size };
  }
  const { values, shape: size } = shape.values;
  const [height = 0, width = 0] = size;
  const shading = { range: style.range, mapped: { channel: 0, map: style.map } };
  const all = (count: number) => ({ first: 0, step: 1, count });
  const { data } = paint({ width, height, channels: 1, values }, shading, all(width), all(height));
  return { rgba: new Uint8Array(data.buffer), size };
}

/** It must have a cell. */
export function drawGrid(shape: GridShape, { style, largestTexture }: Context): Drawing {
  const { rgba, size } = cellsOf(shape, style);
  const [rows = 0, columns = 0] = size;
  const texture = textureOf(rgba, columns, rows, largestTexture);
  texture.magFilter = NearestFilter;
  const extent = new Vector3(columns * shape.cell_size[0], rows * shape.cell_size[1], 0);
  const geometry = new PlaneGeometry(extent.x, extent.y).translate(extent.x / 2, extent.y / 2, 0);
  const material = new ShaderMaterial({
    vertexShader,
    fragmentShader,
    uniforms: { image: { value: texture }, opacity: { value: style.opacity } },
    side: DoubleSide,
    // Maps often lie in one plane. They are stacked in a fixed order, costs last, and not by depth.
    transparent: true,
    depthWrite: false,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 4,
  });
  const object = new Mesh(geometry, material);
  object.renderOrder = (style.costs ? -1 : -2) - 1 / (1 + 1 / (extent.x * extent.y));
  return { object, bounds: new Box3().setFromPoints([new Vector3(), extent]) };
}

export function countCells(shape: GridShape): number {
  const cells =
    "colors" in shape ? shape.colors : "values" in shape ? shape.values : shape.occupancy;
  return cells.values.length;
}
