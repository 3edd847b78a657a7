import {
  Box3,
  type Material,
  type Mesh,
  type Object3D,
  type Texture,
  Vector2,
  type Vector3,
} from "three";
import type { ColorMap } from "../../ui/colorMaps";
import type { ValueRange } from "../../ui/raster";

/** How the shapes of one layer are drawn. A change draws them afresh. */
export interface Style {
  /** The layer's own colour as `#rrggbb`, for shapes that have none. */
  color: string;
  map: ColorMap;
  range: ValueRange;
  /** Whether an occupancy grid holds costs, which get the map's colours. */
  costs: boolean;
  /** In CSS pixels. Left out for the size that was logged. */
  pointSize: number | undefined;
  opacity: number;
  dark: boolean;
}

/** What all materials of a stage share. They hold these very objects as uniforms. */
export class Optics {
  /** In CSS pixels, like `focalLength`. */
  readonly viewport = { value: new Vector2(1, 1) };
  readonly focalLength = { value: 1 };
  readonly pixelRatio = { value: 1 };
  readonly near = { value: 0.1 };
  /** The length in metres of what has no size of its own, such as axes. It follows the zoom. */
  readonly glyphSize = { value: 1 };
}

export interface Context {
  style: Style;
  optics: Optics;
  /** The longest side that a texture may have. */
  largestTexture: number;
}

/** A shape, ready to be placed. */
export interface Drawing {
  object: Object3D;
  /** In the shape's coordinates. */
  bounds: Box3;
  /** What a camera should frame, if not the corners of the bounds. */
  edges?: Vector3[];
}

export function atOrigin(object: Object3D): Drawing {
  return { object, bounds: new Box3().setFromArray([0, 0, 0]) };
}

/** Frees what the GPU holds for `root` and all below it. Drawings share nothing of that. */
export function dispose(root: Object3D): void {
  root.removeFromParent();
  root.traverse((object) => {
    const { geometry, material } = object as Partial<Mesh>;
    geometry?.dispose();
    const owned = material as
      | (Material & { uniforms?: { image?: { value: Texture } } })
      | undefined;
    owned?.uniforms?.image?.value.dispose();
    owned?.dispose();
  });
}
