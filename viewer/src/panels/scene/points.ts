import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  type IUniform,
  Points,
  ShaderMaterial,
  Vector2,
} from "three";
import type { PointsShape } from "../../api/scene";
import { colorTable, SHADES } from "../../ui/colorMaps";
import { centered, edgesOfMost, owned } from "./arrays";
import { coloring } from "./colors";
import type { Context, Drawing } from "./drawing";

const vertexShader = `
  uniform float size, focalLength, pixelRatio;
  uniform bool inPixels;
  uniform vec4 tint;
  uniform vec2 range;
  uniform sampler2D image;
  attribute vec4 rgba;
  attribute float value;
  varying vec4 shade;
  varying float diameter;

  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    gl_Position = projectionMatrix * seen;
    diameter = max(inPixels ? size : size * focalLength / -seen.z, inPixels ? 1.0 : 2.0);
    gl_PointSize = diameter * pixelRatio;
    shade = tint;
    #ifdef EACH_COLORED
      shade *= rgba;
    #endif
    #ifdef MEASURED
      float span = range.y - range.x;
      float part = span == 0.0 ? 0.5 + sign(value - range.x) : (value - range.x) / span;
      vec4 mapped = texelFetch(image, ivec2(clamp(part, 0.0, 1.0) * ${SHADES - 1}.0 + 0.5, 0), 0);
      shade *= isnan(value) ? vec4(0.5, 0.5, 0.5, 1.0) : mapped;
    #endif
  }`;

const fragmentShader = `
  varying vec4 shade;
  varying float diameter;

  void main() {
    if (diameter > 3.0 && distance(gl_PointCoord, vec2(0.5)) > 0.5) discard;
    gl_FragColor = shade;
  }`;

const WHITE = Uint8Array.of(255, 255, 255, 255);

export function drawPoints(shape: PointsShape, { style, optics }: Context): Drawing {
  const { positions, origin, bounds } = centered(shape.positions.values);
  const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));
  const colors = "colors" in shape ? shape.colors.values : WHITE;
  const { each, tint, blending } = coloring(colors, style.opacity);
  if (each) geometry.setAttribute("rgba", new BufferAttribute(owned(colors), 4, true));

  const uniforms: Record<string, IUniform> = {
    ...optics,
    tint,
    size: { value: style.pointSize ?? shape.size },
    inPixels: { value: style.pointSize !== undefined || shape.size_in_pixels },
  };
  if ("values" in shape) {
    geometry.setAttribute("value", new BufferAttribute(owned(shape.values.values), 1));
    const table = new DataTexture(new Uint8Array(colorTable(style.map).buffer), SHADES, 1);
    table.needsUpdate = true;
    uniforms.image = { value: table };
    uniforms.range = { value: new Vector2(style.range.min, style.range.max) };
  }
  const defines = { EACH_COLORED: each, MEASURED: "values" in shape };
  const material = new ShaderMaterial({
    vertexShader,
    fragmentShader,
    uniforms,
    defines,
    ...blending,
  });
  const object = new Points(geometry, material);
  object.position.copy(origin);
  return { object, bounds, edges: edgesOfMost(shape.positions.values) };
}
