import {
  Box3,
  BufferAttribute,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  Matrix4,
  Mesh,
  Quaternion,
  Vector3,
} from "three";
import type { PosesShape, Solid, SolidsShape } from "../../api/scene";
import { centered, owned, repeated } from "./arrays";
import { AXIS_COLORS, bytesOf, coloring } from "./colors";
import type { Context, Drawing } from "./drawing";
import { litMaterial } from "./lighting";
import { drawSegments } from "./lines";
import { unitOutline, unitSurface } from "./unitSolids";

const vertexShader = `
  uniform vec4 tint;
  uniform float glyphSize;
  uniform bool isGlyph;
  attribute vec3 center, size;
  attribute vec4 orientation, rgba;
  varying vec4 shade;
  varying vec3 seenAt, seenNormal;
  varying vec2 imageAt;

  vec3 turned(vec3 v) {
    return v + 2.0 * cross(orientation.xyz, cross(orientation.xyz, v) + orientation.w * v);
  }

  void main() {
    vec3 scale = isGlyph ? size * glyphSize : size;
    vec4 seen = modelViewMatrix * vec4(center + turned(position * scale), 1.0);
    gl_Position = projectionMatrix * seen;
    seenAt = seen.xyz;
    seenNormal = normalMatrix * turned(normalize(normal / max(abs(size), 1e-6)));
    shade = tint;
    #ifdef EACH_COLORED
      shade *= rgba;
    #endif
  }`;

interface Instances {
  positions: Float32Array;
  orientations: Float32Array;
  sizes: Float32Array;
  colors: Uint8Array;
  /** Whether sizes are in units of the glyph size. */
  isGlyph: boolean;
}

function drawInstances(solid: Solid, instances: Instances, { style, optics }: Context): Drawing {
  const { positions, origin, bounds } = centered(instances.positions);
  const geometry = new InstancedBufferGeometry();
  geometry.instanceCount = positions.length / 3;
  const surface = unitSurface(solid, geometry.instanceCount);
  geometry.setIndex(surface.index && new BufferAttribute(surface.index.array, 1));
  for (const name of ["position", "normal"]) {
    geometry.setAttribute(name, new BufferAttribute(surface.getAttribute(name).array, 3));
  }
  geometry
    .setAttribute("center", new InstancedBufferAttribute(positions, 3))
    .setAttribute("size", new InstancedBufferAttribute(owned(instances.sizes), 3))
    .setAttribute("orientation", new InstancedBufferAttribute(owned(instances.orientations), 4));
  const { each, tint, blending } = coloring(instances.colors, style.opacity);
  if (each) {
    geometry.setAttribute("rgba", new InstancedBufferAttribute(owned(instances.colors), 4, true));
  }
  const uniforms = { ...optics, tint, isGlyph: { value: instances.isGlyph } };
  const defines = { EACH_COLORED: each };
  const object = new Mesh(geometry, litMaterial({ vertexShader, uniforms, defines, ...blending }));
  object.position.copy(origin);
  return { object, bounds };
}

/** Calls `visit` with each instance's matrix, less `origin`. The matrix is reused. */
function eachMatrix(shape: SolidsShape, origin: Vector3, visit: (m: Matrix4, at: number) => void) {
  const [matrix, turn] = [new Matrix4(), new Quaternion()];
  const [position, size] = [new Vector3(), new Vector3()];
  for (let at = 0; at < shape.positions.values.length / 3; at++) {
    position.fromArray(shape.positions.values, at * 3).sub(origin);
    turn.fromArray(shape.orientations.values, at * 4);
    visit(matrix.compose(position, turn, size.fromArray(shape.sizes.values, at * 3)), at);
  }
}

function boundsOf(shape: SolidsShape): Box3 {
  const corners = shape.solid === "arrow" ? [0, 0, 0, 1, 0, 0] : [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5];
  const [unit, one, all] = [new Box3().setFromArray(corners), new Box3(), new Box3()];
  eachMatrix(shape, new Vector3(), (matrix) => all.union(one.copy(unit).applyMatrix4(matrix)));
  return all;
}

function drawOutlines(shape: SolidsShape, context: Context): Drawing {
  const unit = unitOutline(shape.solid);
  const perSolid = unit.length / 3;
  const count = shape.positions.values.length / 3;
  const ends = new Float32Array(count * unit.length);
  const colors = new Uint32Array(count * perSolid);
  const logged = new Uint32Array(shape.colors.values.slice().buffer);
  const bounds = boundsOf(shape);
  const [origin, point] = [bounds.getCenter(new Vector3()), new Vector3()];
  eachMatrix(shape, origin, (matrix, at) => {
    colors.fill(logged[at] ?? logged[0] ?? 0, at * perSolid, (at + 1) * perSolid);
    for (let end = 0; end < unit.length; end += 3) {
      point.fromArray(unit, end).applyMatrix4(matrix);
      point.toArray(ends, at * unit.length + end);
    }
  });
  const stroke = { width: 1.5, inPixels: true };
  const { object } = drawSegments(ends, new Uint8Array(colors.buffer), stroke, context);
  object.position.add(origin);
  return { object, bounds };
}

export function drawSolids(shape: SolidsShape, context: Context): Drawing {
  if (shape.wireframe) return drawOutlines(shape, context);
  const instances = {
    positions: shape.positions.values,
    orientations: shape.orientations.values,
    sizes: shape.sizes.values,
    colors: shape.colors.values,
    isGlyph: false,
  };
  return { object: drawInstances(shape.solid, instances, context).object, bounds: boundsOf(shape) };
}

/** The turns that take the x axis to x, y and z. */
const AXIS_TURNS = [
  new Quaternion(),
  new Quaternion(0, 0, Math.SQRT1_2, Math.SQRT1_2),
  new Quaternion(0, -Math.SQRT1_2, 0, Math.SQRT1_2),
];

/** One pose is a long arrow in the layer's colour, with its y and z axes. Several are arrows. */
export function drawPoses(shape: PosesShape, context: Context): Drawing {
  const count = shape.positions.values.length / 3;
  const arrows = (size: number[], colors: Uint8Array, orientations: Float32Array) => {
    const sizes = new Float32Array(repeated(size, count));
    const instances = { positions: shape.positions.values, orientations, sizes, colors };
    return drawInstances("arrow", { ...instances, isGlyph: true }, context);
  };
  const color = bytesOf(context.style.color);
  if (count !== 1) return arrows([0.8, 0.16, 0.16], color, shape.orientations.values);

  const { object, bounds } = arrows([2, 0.36, 0.36], color, shape.orientations.values);
  const axes = [1, 2].map((axis) => {
    const turn = new Quaternion().fromArray(shape.orientations.values);
    const turned = new Float32Array(turn.multiply(AXIS_TURNS[axis] ?? turn).toArray());
    return arrows([0.8, 0.16, 0.16], new Uint8Array(AXIS_COLORS[axis] ?? []), turned).object;
  });
  return { object: new Group().add(object, ...axes), bounds };
}
