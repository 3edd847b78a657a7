import {
  BufferAttribute,
  DoubleSide,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  ShaderMaterial,
} from "three";
import type { FrustumShape, LinesShape } from "../../api/scene";
import { centered, owned } from "./arrays";
import { bytesOf, coloring } from "./colors";
import { atOrigin, type Context, type Drawing } from "./drawing";

// WebGL's own lines are one pixel wide, and three's wide ones have no alpha for each vertex and
// vanish in the distance. So each segment is a rectangle that faces the camera.
const vertexShader = `
  uniform float width, focalLength, near, glyphSize;
  uniform bool inPixels, isGlyph;
  uniform vec2 viewport;
  uniform vec4 tint;
  attribute vec3 start, end;
  attribute vec4 startColor, endColor;
  varying vec4 shade;

  void main() {
    float scale = isGlyph ? glyphSize : 1.0;
    vec4 a = modelViewMatrix * vec4(start * scale, 1.0);
    vec4 b = modelViewMatrix * vec4(end * scale, 1.0);
    // What is behind the camera has no direction on the screen.
    if (a.z > -near && b.z < -near) a = mix(a, b, (-near - a.z) / (b.z - a.z));
    else if (b.z > -near && a.z < -near) b = mix(b, a, (-near - b.z) / (a.z - b.z));

    vec2 along = b.xy / -b.z - a.xy / -a.z;
    along = length(along) > 0.0 ? normalize(along) : vec2(1.0, 0.0);
    bool atEnd = position.x > 0.0;
    vec4 seen = atEnd ? b : a;
    float pixels = max(inPixels ? width : width * focalLength / -seen.z, 1.0);
    // Segments overlap a little, which closes the gaps at a strip's bends.
    vec2 corner = along * position.x * 0.5 + vec2(-along.y, along.x) * position.y;
    gl_Position = projectionMatrix * seen;
    gl_Position.xy += corner * pixels / viewport * gl_Position.w;

    shade = tint;
    #ifdef EACH_COLORED
      shade *= atEnd ? endColor : startColor;
    #endif
  }`;

const fragmentShader = `
  varying vec4 shade;

  void main() {
    gl_FragColor = shade;
  }`;

const CORNERS = [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0];

interface Stroke {
  width: number;
  inPixels: boolean;
  /** Whether positions are in units of the glyph size. */
  isGlyph?: boolean;
}

/** `ends` has a pair of positions for each segment, and `colors` one for all or for each end. */
export function drawSegments(
  ends: Float32Array,
  colors: Uint8Array,
  { width, inPixels, isGlyph = false }: Stroke,
  { style, optics }: Context,
): Drawing {
  const { positions, origin, bounds } = centered(ends);
  const geometry = new InstancedBufferGeometry();
  geometry.instanceCount = Math.floor(positions.length / 6);
  geometry.setIndex([0, 1, 2, 0, 2, 3]);
  geometry.setAttribute("position", new BufferAttribute(new Float32Array(CORNERS), 3));
  const pairs = new InstancedInterleavedBuffer(positions, 6);
  geometry.setAttribute("start", new InterleavedBufferAttribute(pairs, 3, 0));
  geometry.setAttribute("end", new InterleavedBufferAttribute(pairs, 3, 3));

  const { each, tint, blending } = coloring(colors, style.opacity);
  if (each) {
    const colorPairs = new InstancedInterleavedBuffer(owned(colors), 8);
    geometry.setAttribute("startColor", new InterleavedBufferAttribute(colorPairs, 4, 0, true));
    geometry.setAttribute("endColor", new InterleavedBufferAttribute(colorPairs, 4, 4, true));
  }
  const material = new ShaderMaterial({
    vertexShader,
    fragmentShader,
    defines: { EACH_COLORED: each },
    uniforms: {
      ...optics,
      tint,
      width: { value: width },
      inPixels: { value: inPixels },
      isGlyph: { value: isGlyph },
    },
    side: DoubleSide,
    ...blending,
  });
  const object = new Mesh(geometry, material);
  object.position.copy(origin);
  return { object, bounds };
}

export function drawLines(shape: LinesShape, context: Context): Drawing {
  const stroke = { width: shape.width, inPixels: shape.width_in_pixels };
  return drawSegments(shape.positions.values, shape.colors.values, stroke, context);
}

/** In glyph sizes. */
const FRUSTUM_DEPTH = 1.2;

/** A pyramid from the lens through the image's corners, with a mark on the image's top edge. */
export function drawFrustum(shape: FrustumShape, context: Context): Drawing {
  const { width, height, fx, fy, cx, cy } = shape;
  // A wide lens gets a shallower pyramid, or it would dwarf the robot.
  const depth = FRUSTUM_DEPTH / Math.max(1, width / fx / 1.5, height / fy / 1.5);
  const ray = (u: number, v: number) =>
    [(u * width - cx) / fx, (v * height - cy) / fy, 1].map((part) => part * depth);
  const corners = [ray(0, 0), ray(1, 0), ray(1, 1), ray(0, 1)];
  const ends = [
    corners.map((corner, at) => [[0, 0, 0], corner, corner, corners[(at + 1) % 4] ?? corner]),
    [[ray(0.38, 0), ray(0.5, -0.18), ray(0.5, -0.18), ray(0.62, 0)]],
  ].flat(3);
  const stroke = { width: 1.5, inPixels: true, isGlyph: true };
  const color = bytesOf(context.style.color);
  return atOrigin(drawSegments(new Float32Array(ends), color, stroke, context).object);
}
