import { Box3, MathUtils, Vector3 } from "three";
import type { CameraPose } from "./settings";
import { FARTHEST, NEAREST } from "./settings";

/** Vertical, in degrees. */
export const FIELD_OF_VIEW = 45;

export type Angles = Pick<CameraPose, "azimuth" | "elevation">;
export const OBLIQUE: Angles = { azimuth: -120, elevation: 38 };
/** With x to the right and y up, as on a map. */
export const TOP_DOWN: Angles = { azimuth: -90, elevation: 90 };

/** In metres: what is shown around a lone pose, and how far from it a frame still belongs to it. */
const LONE_SIZE = 3;
const FRAME_REACH = 10;

export function diagonalOf(box: Box3): number {
  return box.getSize(new Vector3()).length();
}

/** From the target to the camera. */
export function directionOf({ azimuth, elevation }: Angles): Vector3 {
  // From straight above, the azimuth would be lost.
  const up = MathUtils.degToRad(MathUtils.clamp(elevation, -89.999, 89.999));
  const around = MathUtils.degToRad(azimuth);
  return new Vector3(Math.cos(around), Math.sin(around), 0)
    .multiplyScalar(Math.cos(up))
    .setZ(Math.sin(up));
}

/** The shapes, and the frames near them. A far one, such as UTM's origin, would make all else a dot. */
export function subjectOf(shapes: Box3, origins: Vector3[]): Box3 {
  const middle = origins.toSorted((a, b) => a.length() - b.length())[origins.length >> 1];
  const core = shapes.isEmpty() && middle ? new Box3(middle, middle) : shapes;
  const reach = shapes.isEmpty() ? 10 * FRAME_REACH : Math.max(FRAME_REACH, diagonalOf(shapes));
  const subject = core.clone();
  for (const origin of origins) {
    if (core.distanceToPoint(origin) <= reach) subject.expandByPoint(origin);
  }
  if (subject.isEmpty()) subject.expandByPoint(new Vector3());
  return diagonalOf(subject) < 10 * NEAREST ? subject.expandByScalar(LONE_SIZE / 2) : subject;
}

/** The nearest camera that sees all of `box` from these angles. */
export function poseToFrame(box: Box3, angles: Angles, aspect: number): CameraPose {
  const target = box.getCenter(new Vector3());
  const back = directionOf(angles);
  const right = new Vector3(0, 0, 1).cross(back).normalize();
  const up = back.clone().cross(right);
  const slope = 0.92 * Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
  let distance = diagonalOf(box) * 0.6;
  for (let index = 0; index < 8; index++) {
    const end = (bit: number) => (index & bit ? box.max : box.min);
    const corner = new Vector3(end(1).x, end(2).y, end(4).z).sub(target);
    const aside = Math.max(Math.abs(corner.dot(right)) / aspect, Math.abs(corner.dot(up)));
    distance = Math.max(distance, corner.dot(back) + aside / slope);
  }
  const { azimuth, elevation } = angles;
  distance = MathUtils.clamp(distance, NEAREST, FARTHEST);
  return { target: target.toArray(), distance, azimuth, elevation };
}

/** Whether a camera that framed `framed` would now miss much of `subject`. */
export function hasOutgrown(subject: Box3, framed: Box3): boolean {
  const size = diagonalOf(framed);
  const strayed = framed.distanceToPoint(subject.getCenter(new Vector3())) > size / 10;
  return strayed || diagonalOf(subject) > 1.5 * size;
}
