import type { Topic } from "../../api/types";
import { hasSchema } from "../../state/topicChoice";

/** Schema names, by the package that has them. */
const MESSAGES = {
  sensor_msgs: "PointCloud2|PointCloud|LaserScan|CameraInfo",
  geometry_msgs: "PoseStamped|PoseWithCovarianceStamped|PoseArray|PointStamped|PolygonStamped",
  nav_msgs: "Odometry|Path|OccupancyGrid",
  visualization_msgs: "Marker|MarkerArray",
  "foxglove(_msgs)?":
    "PointCloud|LaserScan|PoseInFrame|PosesInFrame|SceneUpdate|Grid|CameraCalibration",
};
const ARCHETYPES = /^((Points|LineStrips|Boxes|Arrows|Ellipsoids|Mesh|Asset)3D|Pinhole)$/;
const SHAPES = new RegExp(
  Object.entries(MESSAGES)
    .map(([owner, names]) => `^${owner}\\W+(msg\\W+)?(${names})$`)
    .join("|"),
);
const TRANSFORMS =
  /^(tf2?(_msgs)?\W+(msg\W+)?(TF|tf)Message|foxglove(_msgs)?\W+(msg\W+)?FrameTransforms?|geometry_msgs\W+(msg\W+)?TransformStamped|Transform3D)$/;

/** Whether the topic can be a layer. */
export function hasShapes(topic: Topic): boolean {
  if (topic.encoding === "rerun") return hasSchema(topic, ARCHETYPES);
  return hasSchema(topic, SHAPES) || topic.name.endsWith("robot_description");
}

export function hasTransforms(topic: Topic): boolean {
  return hasSchema(topic, TRANSFORMS);
}

export function isOnlyACamera(topic: Topic): boolean {
  const others = {
    ...topic,
    schema: topic.schema.replace(/CameraInfo|CameraCalibration|Pinhole/g, ""),
  };
  return !hasShapes(others) && !hasTransforms(others);
}

/** A pose's numbers are worth a plot, unlike a cloud's width. */
export function hasPlainNumbers(topic: Topic): boolean {
  return hasSchema(topic, /(Odometry|PoseStamped|CovarianceStamped|PoseInFrame|PointStamped)$/);
}
