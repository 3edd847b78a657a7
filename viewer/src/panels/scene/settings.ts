import * as v from "valibot";
import { SCALE_SETTINGS } from "../../ui/scaleSettings";

/** In metres. A camera can show the inside of a gripper, and the whole Earth. */
export const NEAREST = 1e-3;
export const FARTHEST = 1e8;
export const LARGEST_POINT = 32;

const finite = v.pipe(v.number(), v.finite());
const between = (least: number, most: number) =>
  v.pipe(v.number(), v.minValue(least), v.maxValue(most));

const CAMERA = v.object({
  /** From the followed frame, if there is one, along the fixed frame's axes. */
  target: v.tuple([finite, finite, finite]),
  distance: between(NEAREST, FARTHEST),
  /** Where the camera is, in degrees from the x axis, and above the ground. */
  azimuth: finite,
  elevation: between(-90, 90),
});

const LAYER = v.object({
  topic: v.string(),
  visible: v.optional(v.boolean()),
  color_by: v.optional(v.string()),
  point_size: v.optional(between(1, LARGEST_POINT)),
  opacity: v.optional(between(0, 1)),
  ...SCALE_SETTINGS,
});

export const SETTINGS = v.object({
  layers: v.optional(v.array(LAYER), []),
  /** Whether topics that `layers` does not list are shown too, as they appear. */
  others: v.optional(v.boolean(), true),
  fixed_frame: v.optional(v.string()),
  follow: v.optional(v.string()),
  grid: v.optional(v.boolean(), true),
  axes: v.optional(v.boolean(), true),
  /** Left out to name the frames only if there is nothing else to see. */
  names: v.optional(v.boolean()),
  /** Left out to frame what is there. */
  camera: v.optional(CAMERA),
});

export type CameraPose = v.InferOutput<typeof CAMERA>;
export type LayerSettings = v.InferOutput<typeof LAYER>;
export type SceneSettings = v.InferOutput<typeof SETTINGS>;
