import { DoubleSide, ShaderMaterial, type ShaderMaterialParameters } from "three";

// A lamp over the camera's shoulder, so that no side is ever dark, and a little light from the sky.
const fragmentShader = `
  uniform sampler2D image;
  varying vec4 shade;
  varying vec3 seenAt, seenNormal;
  varying vec2 imageAt;

  void main() {
    vec4 base = shade;
    #ifdef TEXTURED
      base *= texture2D(image, imageAt);
    #endif
    if (base.a == 0.0) discard;
    // Logged triangles are wound either way, and some have no usable normal.
    vec3 face = normalize(cross(dFdx(seenAt), dFdy(seenAt)));
    vec3 facing = length(seenNormal) > 0.0 ? normalize(seenNormal) : face;
    if (dot(facing, face) < 0.0) facing = -facing;
    float lamp = max(dot(facing, normalize(vec3(0.35, 0.45, 0.82))), 0.0);
    float sky = dot(facing, viewMatrix[2].xyz);
    gl_FragColor = vec4(base.rgb * (0.46 + 0.46 * lamp + 0.12 * sky) + 0.05 * lamp * lamp, base.a);
  }`;

/** Its vertex shader sets `shade`, and `seenAt` and `seenNormal` in the camera's coordinates. */
export function litMaterial(parameters: ShaderMaterialParameters): ShaderMaterial {
  const material = new ShaderMaterial({
    fragmentShader,
    side: DoubleSide,
    // Lines, points and maps that lie on a surface are to win over it.
    polygonOffset: true,
    polygonOffsetFactor: 2,
    polygonOffsetUnits: 8,
    ...parameters,
  });
  // Far sides are drawn before near ones, so that the near ones blend over them.
  material.forceSinglePass = false;
  return material;
}
