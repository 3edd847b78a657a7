import {
  type Box3,
  Group,
  LinearSRGBColorSpace,
  MathUtils,
  type Object3D,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Frame } from "../../api/scene";
import { dispose, Optics, type Style } from "./drawing";
import { FrameTree, originsOf } from "./frames";
import {
  type Angles,
  FIELD_OF_VIEW,
  hasOutgrown,
  OBLIQUE,
  poseToFrame,
  subjectOf,
} from "./framing";
import { cellSizeAt, Ground } from "./ground";
import { Items, type LayerContent } from "./Items";
import { LabelSheet } from "./labels";
import { Orbit } from "./Orbit";
import type { CameraPose } from "./settings";

/** A camera is saved once it has rested for this long. */
const REST_MS = 250;
const GLYPH_PIXELS = 28;

/** It reads on both backgrounds. */
const GUIDE_COLOR = "#7f8c9b";
const GUIDE_STYLE: Style = {
  color: GUIDE_COLOR,
  map: "grey",
  range: { min: 0, max: 1 },
  costs: false,
  pointSize: undefined,
  opacity: 1,
  dark: false,
};

export interface Content {
  layers: LayerContent[];
  fixedFrame: string | null;
  frames: Frame[];
  /** The frame that the camera moves with. */
  follow: string | undefined;
  grid: boolean;
  axes: boolean;
  names: boolean;
}

export interface StageEvents {
  /** The user moved the camera. */
  onCamera: (pose: CameraPose) => void;
  /** The side of the ground's cells, in metres. */
  onCellSize: (metres: number) => void;
  onLost: () => void;
  /** The GPU is back. What it held is gone, so it is time for a new stage. */
  onRestored: () => void;
  onFailure: (error: unknown) => void;
}

/** A canvas that draws what it is given, and only when something has changed. */
export class Stage {
  readonly #host: HTMLElement;
  readonly #events: StageEvents;
  readonly #renderer: WebGLRenderer;
  readonly #orbit: Orbit;
  readonly #resizes: ResizeObserver;
  readonly #listening = new AbortController();
  readonly #optics = new Optics();
  readonly #labels = new LabelSheet();
  readonly #scene = new Scene();
  /** The fixed frame, moved so that the followed frame is at the camera's origin. */
  readonly #world = new Group();
  readonly #ground = new Ground(GUIDE_COLOR);
  readonly #items = new Items();
  readonly #tree: FrameTree;

  #waiting: Content | undefined;
  #origins: Vector3[] = [];
  #topics: string[] = [];
  /** Names what is shown, and not where it is. The camera frames afresh when this changes. */
  #cast = "";
  /** Left out once the camera is the user's. */
  #framed: { cast: string; subject?: Box3 } | undefined = { cast: "" };
  #animation: number | undefined;
  #rest: ReturnType<typeof setTimeout> | undefined;

  /** Gives nothing if the browser has no WebGL 2. */
  static open(host: HTMLElement, events: StageEvents): Stage | undefined {
    const canvas = document.createElement("canvas");
    const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
    return context ? new Stage(host, new WebGLRenderer({ canvas, context }), events) : undefined;
  }

  private constructor(host: HTMLElement, renderer: WebGLRenderer, events: StageEvents) {
    this.#host = host;
    this.#events = events;
    this.#renderer = renderer;
    renderer.outputColorSpace = LinearSRGBColorSpace;
    renderer.setClearColor(0, 0);
    this.#tree = new FrameTree({ ...this.#shared(), style: GUIDE_STYLE });
    this.#scene.add(this.#world.add(this.#ground, this.#items, this.#tree));

    const canvas = renderer.domElement;
    canvas.tabIndex = 0;
    canvas.role = "application";
    canvas.ariaLabel = "3D view: Shift and the arrows turn it, W, A, S and D pan, Q and E zoom";
    const { signal } = this.#listening;
    canvas.addEventListener("webglcontextlost", () => events.onLost(), { signal });
    canvas.addEventListener("webglcontextrestored", () => events.onRestored(), { signal });
    canvas.addEventListener("dblclick", () => this.fit(), { signal });
    host.append(canvas, this.#labels.element);
    this.#orbit = new Orbit(canvas, () => this.#cameraMoved());
    this.#resizes = new ResizeObserver(() => this.#invalidate());
    this.#resizes.observe(host);
  }

  /** Only the last content before a frame is ever uploaded. */
  show(content: Content): void {
    this.#waiting = content;
    this.#invalidate();
  }

  /** Without a pose, the camera frames what is there until the user moves it. */
  look(pose: CameraPose | undefined): void {
    if (pose && this.#rest !== undefined) return;
    clearTimeout(this.#rest);
    this.#rest = undefined;
    this.#framed = pose ? undefined : { cast: "" };
    if (pose) this.#orbit.pose = pose;
    this.#invalidate();
  }

  /** Frames everything, by default from the present angles. */
  fit(angles: Angles = this.#orbit.pose): void {
    this.#orbit.pose = poseToFrame(this.#subject(), angles, this.#orbit.camera.aspect);
    this.#cameraMoved();
  }

  get pose(): CameraPose {
    return this.#orbit.pose;
  }

  dispose(): void {
    if (this.#animation !== undefined) cancelAnimationFrame(this.#animation);
    clearTimeout(this.#rest);
    this.#listening.abort();
    this.#resizes.disconnect();
    this.#orbit.dispose();
    dispose(this.#scene);
    this.#renderer.dispose();
    // A page may have only a few contexts, and the collector is slow to free one.
    if (!this.#renderer.getContext().isContextLost()) this.#renderer.forceContextLoss();
    this.#host.replaceChildren();
  }

  #shared() {
    return { optics: this.#optics, largestTexture: this.#renderer.capabilities.maxTextureSize };
  }

  #subject(): Box3 {
    return subjectOf(this.#items.bounds, this.#origins).translate(this.#world.position);
  }

  #cameraMoved(): void {
    this.#framed = undefined;
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => {
      this.#rest = undefined;
      this.#events.onCamera(this.#orbit.pose);
    }, REST_MS);
    this.#invalidate();
  }

  #invalidate(): void {
    if (this.#listening.signal.aborted) return;
    this.#animation ??= requestAnimationFrame(() => {
      this.#animation = undefined;
      try {
        this.#draw();
      } catch (error) {
        this.#events.onFailure(error);
      }
    });
  }

  #draw(): void {
    const retired = this.#waiting ? this.#arrange(this.#waiting) : [];
    this.#waiting = undefined;
    for (const object of retired) object.removeFromParent();
    const { clientWidth: width, clientHeight: height } = this.#host;
    if (width > 0 && height > 0) {
      this.#resize(width, height);
      this.#frameIfNeeded();
      this.#focus();
      this.#renderer.render(this.#scene, this.#orbit.camera);
      this.#labels.write(this.#scene, this.#orbit.camera, this.#optics);
    }
    // Only now that their successors use the same shaders, or each message would compile them again.
    for (const object of retired) dispose(object);
    // three remembers the arrays that it drew last, until it draws others.
    if (retired.length > 0 && this.#items.children.length === 0) this.#renderer.resetState();
  }

  #arrange({ layers, fixedFrame, frames, follow, grid, axes, names }: Content): Object3D[] {
    const origins = originsOf(frames);
    this.#origins = [...origins.values()];
    const followed = follow === undefined ? new Vector3() : origins.get(follow);
    if (followed) this.#world.position.copy(followed).negate();
    this.#orbit.keepsTarget = follow !== undefined;
    this.#ground.visible = grid;
    const topics = layers.filter(({ items }) => items.length > 0).map(({ topic }) => topic);
    // A layer that is empty for a moment is no reason to move the camera.
    if (topics.length > 0) this.#topics = topics;
    this.#cast = JSON.stringify([fixedFrame, follow, origins.size > 0, this.#topics]);
    return [
      ...this.#items.show(layers, this.#shared()),
      ...this.#tree.show(axes ? frames : [], names),
    ];
  }

  #resize(width: number, height: number): void {
    const { viewport, pixelRatio, focalLength } = this.#optics;
    const { x, y } = viewport.value;
    if (x === width && y === height && pixelRatio.value === devicePixelRatio) return;
    viewport.value.set(width, height);
    pixelRatio.value = devicePixelRatio;
    focalLength.value = height / 2 / Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
    this.#renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    this.#orbit.camera.aspect = width / height;
    if (this.#framed) this.#framed = { cast: "" };
  }

  #frameIfNeeded(): void {
    if (!this.#framed) return;
    const subject = this.#subject();
    const { cast, subject: framed } = this.#framed;
    if (framed && cast === this.#cast && !hasOutgrown(subject, framed)) return;
    this.#framed = { cast: this.#cast, subject };
    this.#orbit.pose = poseToFrame(subject, OBLIQUE, this.#orbit.camera.aspect);
  }

  /** Sets what depends on how far the camera is from its target. */
  #focus(): void {
    const { camera, distance, target } = this.#orbit;
    camera.near = distance / 100;
    camera.far = distance * 1e5;
    camera.updateProjectionMatrix();
    this.#optics.near.value = camera.near;
    this.#optics.glyphSize.value = (distance * GLYPH_PIXELS) / this.#optics.focalLength.value;
    this.#ground.follow(target.clone().sub(this.#world.position), distance);
    this.#events.onCellSize(cellSizeAt(distance));
  }
}
