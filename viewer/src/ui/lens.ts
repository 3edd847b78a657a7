// Where a raster lies in the area that shows it, as the user zooms and pans.

import { clamp } from "./clamp";
import type { Stride } from "./raster";
import type { Size } from "./useSize";

/** Zooming stops when a cell is this many pixels wide, unless fitting already makes it wider. */
const LARGEST_CELL = 96;

/** Browsers refuse larger canvases, so of a longer axis only the visible part is painted. */
const LONGEST_CANVAS = 4096;

export interface Point {
  x: number;
  y: number;
}

/** It holds no pixel sizes, so it outlasts a resized area and a raster of another size. */
export interface Lens {
  /** 1 fits the whole raster. */
  zoom: number;
  /** What is in the middle of the area, in fractions of the raster. */
  center: Point;
}

export const WHOLE: Lens = { zoom: 1, center: { x: 0.5, y: 0.5 } };

/** One axis of the raster as it is shown. Lengths are in CSS pixels. */
export interface Axis {
  cells: number;
  cellLength: number;
  /** From the area's edge to the raster's. */
  offset: number;
  areaLength: number;
}

export interface Placement {
  x: Axis;
  y: Axis;
  zoom: number;
  maxZoom: number;
}

/** Cells are square, unless that would fit the raster into fewer than `thinnest` pixels. */
export function place(raster: Size, area: Size, lens: Lens, thinnest: number): Placement {
  const fitted = Math.min(area.width / raster.width, area.height / raster.height);
  const maxZoom = Math.max(1, LARGEST_CELL / fitted);
  const zoom = Math.min(lens.zoom, maxZoom);
  const axis = (cells: number, areaLength: number, center: number): Axis => {
    const cellLength = Math.max(fitted * zoom, Math.min(thinnest, areaLength) / cells);
    const spare = areaLength - cells * cellLength;
    const centered = areaLength / 2 - center * cells * cellLength;
    const offset = spare >= 0 ? spare / 2 : clamp(centered, spare, 0);
    return { cells, cellLength, offset, areaLength };
  };
  return {
    x: axis(raster.width, area.width, lens.center.x),
    y: axis(raster.height, area.height, lens.center.y),
    zoom,
    maxZoom,
  };
}

function fractionAt(axis: Axis, position: number): number {
  return (position - axis.offset) / (axis.cells * axis.cellLength);
}

/** Keeps what is at `anchor` in its place. */
export function zoomed(placement: Placement, factor: number, anchor?: Point): Lens {
  const zoom = clamp(placement.zoom * factor, 1, placement.maxZoom);
  const centerOn = (axis: Axis, position = axis.areaLength / 2) =>
    fractionAt(axis, position + ((axis.areaLength / 2 - position) * placement.zoom) / zoom);
  return {
    zoom,
    center: { x: centerOn(placement.x, anchor?.x), y: centerOn(placement.y, anchor?.y) },
  };
}

/** Moves the raster by a distance. */
export function panned({ x, y, zoom }: Placement, by: Point): Lens {
  const centerOn = (axis: Axis, moved: number) => fractionAt(axis, axis.areaLength / 2 - moved);
  return { zoom, center: { x: centerOn(x, by.x), y: centerOn(y, by.y) } };
}

/** The column and row at a point of the area, if the raster is there. */
export function cellAt({ x, y }: Placement, point: Point): Point | undefined {
  const indexOn = (axis: Axis, at: number) => Math.floor((at - axis.offset) / axis.cellLength);
  const cell = { x: indexOn(x, point.x), y: indexOn(y, point.y) };
  return cell.x >= 0 && cell.x < x.cells && cell.y >= 0 && cell.y < y.cells ? cell : undefined;
}

export function cellsToPaint({ cells, cellLength, offset, areaLength }: Axis): Stride {
  if (cells <= LONGEST_CANVAS) return { first: 0, step: 1, count: cells };
  const first = clamp(Math.floor(-offset / cellLength), 0, cells - 1);
  const visible = clamp(Math.ceil((areaLength - offset) / cellLength), first + 1, cells) - first;
  const step = Math.ceil(visible / LONGEST_CANVAS);
  return { first, step, count: Math.ceil(visible / step) };
}
