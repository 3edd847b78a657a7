import { DoubleSide, Mesh, PlaneGeometry, ShaderMaterial, Vector2, Vector3 } from "three";
import { bytesOf } from "./colors";

/** The grid fades out at so many times the camera's distance from its target. */
const REACH = 2;

const vertexShader = `
  varying vec2 place;

  void main() {
    place = position.xy;
    gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0));
  }`;

const fragmentShader = `
  uniform vec3 ink;
  uniform vec2 phase;
  uniform float radius;
  varying vec2 place;

  // Lines one pixel wide at whole numbers, which fade where they would crowd.
  float linesAt(vec2 cells) {
    vec2 perPixel = fwidth(cells);
    vec2 covered = max(1.0 - abs(fract(cells + 0.5) - 0.5) / perPixel, 0.0);
    covered *= 1.0 - smoothstep(0.0, 0.25, perPixel);
    return max(covered.x, covered.y);
  }

  void main() {
    vec2 cells = place * radius + phase;
    float strength = max(0.26 * linesAt(cells), 0.5 * linesAt(cells / 10.0));
    gl_FragColor = vec4(ink, strength * (1.0 - smoothstep(0.15, 1.0, length(place))));
  }`;

/** The side of the ground's cells in metres, for a camera this far from its target. */
export function cellSizeAt(distance: number): number {
  return 10 ** Math.floor(Math.log10(distance / 4));
}

/** A grid in the plane z = 0. It moves along with the camera, so it never ends. */
export class Ground extends Mesh {
  readonly #phase: Vector2;
  readonly #radius: { value: number };

  /** `color` is `#rrggbb`. */
  constructor(color: string) {
    const uniforms = {
      ink: { value: new Vector3().fromArray(bytesOf(color)).divideScalar(255) },
      phase: { value: new Vector2() },
      radius: { value: 1 },
    };
    const blending = { transparent: true, depthWrite: false, side: DoubleSide };
    const material = new ShaderMaterial({ vertexShader, fragmentShader, uniforms, ...blending });
    super(new PlaneGeometry(2, 2), material);
    this.#phase = uniforms.phase.value;
    this.#radius = uniforms.radius;
    this.renderOrder = -4;
    this.visible = false;
  }

  /** `target` is in the fixed frame. */
  follow(target: Vector3, distance: number): void {
    const cell = cellSizeAt(distance);
    // A little below the plane, so that a floor hides it cleanly.
    this.position.set(target.x, target.y, -distance * 0.004);
    this.scale.setScalar(REACH * distance);
    this.#radius.value = (REACH * distance) / cell;
    this.#phase.set((target.x / cell) % 10, (target.y / cell) % 10);
  }
}
