import { Box3, MathUtils, Vector3 } from "three";
import { cornersOf } from "./arrays";
import type { CameraPose } from "./settings";
import { FARTHEST, NEAREST } from "./settings";

/** Vertical, in degrees. */
export const FIELD_OF_VIEW = 45;

/** What is framed leaves a margin. */
const FILLED_SLOPE = 0.9 * Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));

export type Angles = Pick<CameraPose, "azimuth" | "elevation">;
export const OBLIQUE: Angles = { azimuth: -120, elevation: 38 };
/** With x to the right and y up, as on a map. */
export const TOP_DOWN: Angles = { azimuth: -90, elevation: 90 };

/** In metres: what is shown around a lone pose, and how far from it a frame still belongs to it. */
const LONE_SIZE = 3;
const FRAME_REACH = 10;

function diagonalOf(box: Box3): number {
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
  if (diagonalOf(subject) < 10 * NEAREST) return subject.expandByScalar(LONE_SIZE / 2);
  // Bare frames need room for their axes and names.
  return diagonalOf(shapes) > 0 ? subject : subject.expandByScalar(diagonalOf(subject) / 10);
}

/** The nearest camera that sees all of `box` from these angles. */
export function poseToFrame(box: Box3, { azimuth, elevation }: Angles, aspect: number): CameraPose {
  const middle = box.getCenter(new Vector3());
  const back = directionOf({ azimuth, elevation });
  const right = new Vector3(0, 0, 1).cross(back).normalize();
  const up = back.clone().cross(right);
  const corners = cornersOf(box).map((corner) => corner.sub(middle));

  // Two opposite sides of the view, each pushed against the box, meet at the camera.
  const reach = (across: Vector3, slope: number) =>
    Math.max(...corners.map((corner) => corner.dot(across) + slope * corner.dot(back)));
  const sides = [
    { across: right, slope: FILLED_SLOPE * aspect },
    { across: up, slope: FILLED_SLOPE },
  ].map(({ across, slope }) => {
    const [ahead, behind] = [reach(across, slope), reach(across.clone().negate(), slope)];
    return { across, shift: (ahead - behind) / 2, distance: (ahead + behind) / 2 / slope };
  });
  const distance = Math.max(...sides.map((side) => side.distance), 0.7 * diagonalOf(box), NEAREST);
  // From farther than it must be, perspective matters less, and so does the shift.
  for (const side of sides)
    middle.addScaledVector(side.across, side.shift * (side.distance / distance) ** 2);
  return { target: middle.toArray(), distance: Math.min(distance, FARTHEST), azimuth, elevation };
}

/** Whether a camera that framed `framed` would now miss much of `subject`. */
export function hasOutgrown(subject: Box3, framed: Box3): boolean {
  const size = diagonalOf(framed);
  const strayed = framed.distanceToPoint(subject.getCenter(new Vector3())) > size / 10;
  return strayed || diagonalOf(subject) > 1.5 * size;
}
