import {
  BoxGeometry,
  type BufferGeometry,
  ConeGeometry,
  CylinderGeometry,
  EdgesGeometry,
  SphereGeometry,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Solid } from "../../api/scene";

const QUARTER_TURN = Math.PI / 2;
const HEAD_LENGTH = 0.25;

function surfaceOf(solid: Solid, sides: number): BufferGeometry {
  switch (solid) {
    case "box":
      return new BoxGeometry();
    case "sphere":
      return new SphereGeometry(0.5, sides, sides / 2).rotateX(QUARTER_TURN);
    case "cylinder":
      return new CylinderGeometry(0.5, 0.5, 1, sides).rotateX(QUARTER_TURN);
    case "cone":
      return new ConeGeometry(0.5, 1, sides).rotateX(QUARTER_TURN);
    case "arrow": {
      const shaft = 1 - HEAD_LENGTH;
      return mergeGeometries([
        new CylinderGeometry(0.22, 0.22, shaft, sides / 2).translate(0, shaft / 2, 0),
        new ConeGeometry(0.5, HEAD_LENGTH, sides / 2).translate(0, 1 - HEAD_LENGTH / 2, 0),
      ]).rotateZ(-QUARTER_TURN);
    }
  }
}

const surfaces = new Map<string, BufferGeometry>();

/** It is shared, so only its arrays may be used. A crowd gets coarser solids. */
export function unitSurface(solid: Solid, count: number): BufferGeometry {
  const sides = count > 2000 ? 8 : count > 100 ? 16 : 32;
  const key = `${solid} ${sides}`;
  const surface = surfaces.get(key) ?? surfaceOf(solid, sides);
  surfaces.set(key, surface);
  return surface;
}

type Point = [number, number, number];

function circle(place: (cos: number, sin: number) => Point): number[] {
  const steps = 32;
  const at = (step: number) => {
    const angle = (step / steps) * 2 * Math.PI;
    return place(Math.cos(angle) / 2, Math.sin(angle) / 2);
  };
  return Array.from({ length: steps }, (_, step) => [...at(step), ...at(step + 1)]).flat();
}

const RIM = [
  [0.5, 0],
  [0, 0.5],
  [-0.5, 0],
  [0, -0.5],
] as const;

/** The ends of the segments that outline a solid. */
export function unitOutline(solid: Solid): number[] {
  switch (solid) {
    case "box":
      return [...new EdgesGeometry(new BoxGeometry()).getAttribute("position").array];
    case "sphere":
      return [
        ...circle((a, b) => [a, b, 0]),
        ...circle((a, b) => [a, 0, b]),
        ...circle((a, b) => [0, a, b]),
      ];
    case "cylinder":
      return [
        ...circle((x, y) => [x, y, -0.5]),
        ...circle((x, y) => [x, y, 0.5]),
        ...RIM.flatMap(([x, y]) => [x, y, -0.5, x, y, 0.5]),
      ];
    case "cone":
      return [
        ...circle((x, y) => [x, y, -0.5]),
        ...RIM.flatMap(([x, y]) => [x, y, -0.5, 0, 0, 0.5]),
      ];
    case "arrow":
      return [0, 0, 0, 1, 0, 0, ...RIM.flatMap(([y, z]) => [1 - HEAD_LENGTH, y, z, 1, 0, 0])];
  }
}
