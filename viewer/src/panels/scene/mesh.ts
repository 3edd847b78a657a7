import { BufferAttribute, BufferGeometry, type IUniform, Mesh, RepeatWrapping } from "three";
import type { MeshShape } from "../../api/scene";
import { centered, owned } from "./arrays";
import { coloring, isTranslucent, textureOf } from "./colors";
import type { Context, Drawing } from "./drawing";
import { litMaterial } from "./lighting";

const vertexShader = `
  uniform vec4 tint;
  attribute vec4 rgba;
  varying vec4 shade;
  varying vec3 seenAt, seenNormal;
  varying vec2 imageAt;

  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    gl_Position = projectionMatrix * seen;
    seenAt = seen.xyz;
    seenNormal = normalMatrix * normal;
    imageAt = uv;
    shade = tint;
    #ifdef EACH_COLORED
      shade *= rgba;
    #endif
  }`;

export function drawMesh(shape: MeshShape, { style, largestTexture }: Context): Drawing {
  const { positions, origin, bounds } = centered(shape.positions.values);
  const geometry = new BufferGeometry()
    .setIndex(new BufferAttribute(owned(shape.indices.values), 1))
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("normal", new BufferAttribute(owned(shape.normals.values), 3));
  const { each, tint, blending } = coloring(shape.colors.values, style.opacity);
  if (each) geometry.setAttribute("rgba", new BufferAttribute(owned(shape.colors.values), 4, true));

  const uniforms: Record<string, IUniform> = { tint };
  if (shape.uvs && shape.texture) {
    const [height = 0, width = 0] = shape.texture.shape;
    const texture = textureOf(shape.texture.values, width, height, largestTexture);
    texture.wrapS = RepeatWrapping;
    texture.wrapT = RepeatWrapping;
    uniforms.image = { value: texture };
    geometry.setAttribute("uv", new BufferAttribute(owned(shape.uvs.values), 2));
    blending.transparent ||= isTranslucent(shape.texture.values);
  }
  const defines = { EACH_COLORED: each, TEXTURED: "image" in uniforms };
  const object = new Mesh(geometry, litMaterial({ vertexShader, uniforms, defines, ...blending }));
  object.position.copy(origin);
  return { object, bounds };
}
