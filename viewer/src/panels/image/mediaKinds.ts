import type { Topic } from "../../api/types";
import { hasSchema } from "../../state/topicChoice";

/** A Rerun entity may be of several kinds. The first of these then counts. */
const SCHEMAS = {
  reference: /^(tailrace\.)?VideoFrameReference$/,
  stream: /^(foxglove(_msgs)?\W+(msg\W+)?CompressedVideo|VideoStream)$/,
  asset: /^(tailrace\.)?AssetVideo$/,
  image: new RegExp(
    [
      /^sensor_msgs\W+(msg\W+)?(Compressed)?Image$/,
      /^foxglove(_msgs)?\W+(msg\W+)?(Raw|Compressed)Image$/,
      /^(Encoded)?(Depth)?Image$|^SegmentationImage$/,
    ]
      .map(({ source }) => source)
      .join("|"),
  ),
};

export type MediaKind = keyof typeof SCHEMAS;

export function holds(topic: Topic, kind: MediaKind): boolean {
  return hasSchema(topic, SCHEMAS[kind]);
}

export function mediaKindOf(topic: Topic): MediaKind | undefined {
  return (Object.keys(SCHEMAS) as MediaKind[]).find((kind) => holds(topic, kind));
}
