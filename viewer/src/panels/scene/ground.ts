import {
  BufferAttribute,
  BufferGeometry,
  LineSegments,
  ShaderMaterial,
  Vector2,
  Vector3,
} from "three";
import { bytesOf } from "./colors";

/** Cells from the middle to an edge. A multiple of ten, so that the strong lines stay in place. */
const REACH = 100;

const vertexShader = `
  varying vec2 place;
  varying float strong;

  void main() {
    place = position.xy;
    strong = position.z;
    gl_Position = projectionMatrix * (modelViewMatrix * vec4(place, 0.0, 1.0));
  }`;

const fragmentShader = `
  uniform vec3 ink;
  uniform vec2 focus;
  uniform float radius, fine;
  varying vec2 place;
  varying float strong;

  void main() {
    float fade = 1.0 - smoothstep(0.25, 1.0, distance(place, focus) / radius);
    gl_FragColor = vec4(ink, fade * mix(fine, 0.45, strong));
  }`;

/** The side of the ground's cells in metres, for a camera this far from its target. */
export function cellSizeAt(distance: number): number {
  return 10 ** Math.floor(Math.log10(distance / 4));
}

/** A grid in the plane z = 0. It moves along with the camera by whole cells, so it never ends. */
export class Ground extends LineSegments<BufferGeometry, ShaderMaterial> {
  readonly #uniforms;

  constructor() {
    const ends: number[] = [];
    for (let line = -REACH; line <= REACH; line++) {
      const strong = Number(line % 10 === 0);
      // In pieces, since some GPUs misplace a long line that passes behind the camera.
      for (let from = -REACH; from < REACH; from += 20) {
        ends.push(line, from, strong, line, from + 20, strong);
        ends.push(from, line, strong, from + 20, line, strong);
      }
    }
    const uniforms = {
      ink: { value: new Vector3() },
      focus: { value: new Vector2() },
      radius: { value: 1 },
      fine: { value: 1 },
    };
    super(
      new BufferGeometry().setAttribute("position", new BufferAttribute(new Float32Array(ends), 3)),
      new ShaderMaterial({
        vertexShader,
        fragmentShader,
        uniforms,
        transparent: true,
        depthWrite: false,
      }),
    );
    this.#uniforms = uniforms;
    this.frustumCulled = false;
    this.renderOrder = -4;
  }

  /** `target` is in the fixed frame, and `color` is `#rrggbb`. */
  follow(target: Vector3, distance: number, color: string): void {
    const cell = cellSizeAt(distance);
    const snap = (value: number) => Math.round(value / cell / 10) * cell * 10;
    // A little below the plane, so that a floor hides it cleanly.
    this.position.set(snap(target.x), snap(target.y), -distance * 0.004);
    this.scale.setScalar(cell);
    const { ink, focus, radius, fine } = this.#uniforms;
    ink.value.fromArray(bytesOf(color)).divideScalar(255);
    focus.value.set(target.x - this.position.x, target.y - this.position.y).divideScalar(cell);
    radius.value = (2.2 * distance) / cell;
    fine.value = 0.3 - 0.17 * Math.log10(distance / cell / 4);
  }
}
