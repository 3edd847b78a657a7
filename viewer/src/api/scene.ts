// The routes for what is drawn in 3D, which docs/views.md describes.

import { type Asker, readJson } from "./asker";
import { type PackedArray, readBundle } from "./bundle";
import { readTime } from "./json";
import type { Logged } from "./media";
import type { MessageQuery } from "./types";

/** The most that one request for transforms may look up. */
export const MOST_LOOKUPS = 4096;

export type Triple = [number, number, number];
export type Floats = PackedArray<Float32Array>;
/** sRGB with alpha: one row for all, or one for each. */
export type Colors = PackedArray<Uint8Array>;

/** In the item's frame. Applied in the order scale, orientation, position. */
export interface Placement {
  scale: Triple;
  orientation: [number, number, number, number];
  position: Triple;
}

/** Numbers that the page turns into colours. */
export interface Measured {
  values: Floats;
  field: string;
  min: number | null;
  max: number | null;
}

export type PointsShape = Placement & {
  kind: "points";
  positions: Floats;
  size: number;
  size_in_pixels: boolean;
  fields: string[];
} & ({ colors: Colors } | Measured);

export interface LinesShape extends Placement {
  kind: "lines";
  /** A pair for each segment. */
  positions: Floats;
  colors: Colors;
  width: number;
  width_in_pixels: boolean;
}

export type Solid = "box" | "sphere" | "cylinder" | "cone" | "arrow";

export interface SolidsShape extends Placement {
  kind: "solids";
  solid: Solid;
  wireframe: boolean;
  positions: Floats;
  orientations: Floats;
  sizes: Floats;
  colors: Colors;
}

export interface PosesShape extends Placement {
  kind: "poses";
  positions: Floats;
  orientations: Floats;
}

export interface MeshShape extends Placement {
  kind: "mesh";
  positions: Floats;
  normals: Floats;
  colors: Colors;
  indices: PackedArray<Uint32Array>;
  uvs?: Floats;
  texture?: Colors;
}

export interface TextShape extends Placement {
  kind: "text";
  text: string;
  size: number;
  size_in_pixels: boolean;
  color: [number, number, number, number];
}

export type GridShape = Placement & {
  kind: "grid";
  cell_size: [number, number];
  fields?: string[];
} & ({ occupancy: PackedArray<Int8Array> } | { colors: Colors } | Measured);

export interface FrustumShape extends Placement {
  kind: "frustum";
  width: number;
  height: number;
  fx: number;
  fy: number;
  cx: number;
  cy: number;
}

export type Shape =
  | PointsShape
  | LinesShape
  | SolidsShape
  | PosesShape
  | MeshShape
  | TextShape
  | GridShape
  | FrustumShape;

/** One message, marker, scene entity or link of a robot. */
export interface SceneItem extends Logged {
  id: string;
  /** Equal only if the shapes are. */
  revision: string;
  frame_id: string;
  /** When its frame is to be looked up. Null for at the cursor. */
  stamp: string | null;
  error: string | null;
  shapes: Shape[];
}

/** Column-major, from a frame to the fixed frame. */
export type Matrix = number[];

export interface Frame {
  name: string;
  parent: string | null;
  static: boolean;
  /** Null if it is not connected to the fixed frame. */
  matrix: Matrix | null;
}

export interface Lookup {
  frame: string;
  stamp: string | null;
}

export interface Found {
  matrix: Matrix | null;
  error: string | null;
}

export interface Transforms {
  fixed_frame: string | null;
  frames: Frame[];
  lookups: Found[];
}

export interface SceneQuery extends MessageQuery {
  color_by?: string;
  /** Revisions whose shapes the page has, with commas between them. */
  known?: string;
}

/** Its shapes are null if its revision is a known one. */
export type SentItem = Omit<SceneItem, "shapes"> & { shapes: Shape[] | null };

export function fetchScene(query: SceneQuery, server: Asker): Promise<SentItem[]> {
  return server.ask("/api/scene", query, (body) => {
    type Wire = { items: (Omit<SentItem, "time"> & { time: string | null })[] };
    const { items } = readBundle(body) as Wire;
    return items.map((item) => ({ ...item, time: readTime(item.time) }));
  });
}

export interface TransformsQuery extends Omit<MessageQuery, "topic"> {
  /** Left out for the root of the largest tree. */
  fixed_frame?: string;
  lookups: Lookup[];
}

export function fetchTransforms(query: TransformsQuery, server: Asker): Promise<Transforms> {
  return server.ask("/api/transforms", query, readJson<Transforms>);
}
