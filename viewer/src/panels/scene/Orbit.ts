import { MathUtils, PerspectiveCamera, type Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { directionOf, FIELD_OF_VIEW } from "./framing";
import { type CameraPose, FARTHEST, NEAREST } from "./settings";

const TURN = MathUtils.degToRad(10);
const PAN_PIXELS = 40;
const ZOOM = 0.8;

/** Plain arrows step through time, wherever the focus is. */
const KEYS: Record<string, ((controls: OrbitControls) => void) | undefined> = {
  "shift arrowleft": (controls) => controls.rotateLeft(TURN),
  "shift arrowright": (controls) => controls.rotateLeft(-TURN),
  "shift arrowup": (controls) => controls.rotateUp(TURN),
  "shift arrowdown": (controls) => controls.rotateUp(-TURN),
  w: (controls) => controls.pan(0, PAN_PIXELS),
  a: (controls) => controls.pan(PAN_PIXELS, 0),
  s: (controls) => controls.pan(0, -PAN_PIXELS),
  d: (controls) => controls.pan(-PAN_PIXELS, 0),
  e: (controls) => controls.dollyIn(ZOOM),
  q: (controls) => controls.dollyOut(ZOOM),
};

/** A camera that circles a target, with z up. */
export class Orbit {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly #controls: OrbitControls;
  #isPlacing = false;

  /** `onMove` is called when the user moves the camera, and not when `pose` is set. */
  constructor(canvas: HTMLCanvasElement, onMove: () => void) {
    this.camera.up.set(0, 0, 1);
    this.camera.position.set(1, 1, 1);
    this.#controls = new OrbitControls(this.camera, canvas);
    this.#controls.minDistance = NEAREST;
    this.#controls.maxDistance = FARTHEST;
    this.#controls.zoomSpeed = 2.5;
    this.#controls.addEventListener("change", () => this.#isPlacing || onMove());
    canvas.addEventListener("keydown", (event) => {
      const move = KEYS[`${event.shiftKey ? "shift " : ""}${event.key.toLowerCase()}`];
      if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      move(this.#controls);
    });
  }

  get target(): Vector3 {
    return this.#controls.target;
  }

  get distance(): number {
    return this.#controls.getDistance();
  }

  /** Rounded, so that a layout file is easy to read. */
  get pose(): CameraPose {
    const round = (value: number, decimals: number) => Number(value.toFixed(decimals));
    const { x, y, z } = this.camera.position.clone().sub(this.target);
    return {
      target: [round(this.target.x, 5), round(this.target.y, 5), round(this.target.z, 5)],
      distance: MathUtils.clamp(round(this.distance, 5), NEAREST, FARTHEST),
      azimuth: round(MathUtils.radToDeg(Math.atan2(y, x)), 2),
      elevation: round(MathUtils.radToDeg(Math.atan2(z, Math.hypot(x, y))), 2),
    };
  }

  set pose(pose: CameraPose) {
    this.target.fromArray(pose.target);
    this.camera.position.copy(this.target).addScaledVector(directionOf(pose), pose.distance);
    this.#isPlacing = true;
    this.#controls.update();
    this.#isPlacing = false;
  }

  /** Zooming to the pointer moves the target, which is not wanted while that is a robot. */
  set keepsTarget(keeps: boolean) {
    this.#controls.zoomToCursor = !keeps;
  }

  dispose(): void {
    this.#controls.dispose();
  }
}
