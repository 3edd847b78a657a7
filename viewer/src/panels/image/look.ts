// How a picture's values become colours, as far as the user has not said.

import type { ScaleChoice } from "../../ui/ColorScale";
import { chosenRange } from "../../ui/ColorScale";
import { rangeOf, type Shading } from "../../ui/raster";
import type { Picture } from "./picture";

const EIGHT_BITS = { min: 0, max: 255 };

/** ROS's encodings for depth. Rerun's depth images arrive with them too. */
const DEPTH_ENCODING = /^(16UC1|32FC1)\b|compressedDepth/;

const CHANNEL_NAMES = {
  mono: ["value"],
  mono_alpha: ["value", "A"],
  rgb: ["R", "G", "B"],
  rgba: ["R", "G", "B", "A"],
};

export function channelNames({ colorModel, raster }: Picture): string[] {
  if (colorModel !== "other") return CHANNEL_NAMES[colorModel];
  return Array.from({ length: raster.channels }, (_, channel) => `c${channel}`);
}

function hasColors({ colorModel }: Picture): boolean {
  return colorModel === "rgb" || colorModel === "rgba";
}

/** Colours of eight bits are shown as they are. */
export function hasScale(picture: Picture): boolean {
  return !hasColors(picture) || picture.elementType !== "uint8";
}

/** `schema` is the topic's. `channel` counts only in a picture whose channels are not colours. */
export function shadingOf(
  picture: Picture,
  schema: string,
  scale: ScaleChoice,
  channel: number,
): Shading {
  const { raster, colorModel, elementType } = picture;
  const hasAlpha = colorModel === "rgba" || colorModel === "mono_alpha";
  const opaque = hasAlpha ? (elementType === "uint8" ? 0xff : 0xffff) : undefined;
  if (!hasScale(picture)) return { range: EIGHT_BITS, opaque };
  if (hasColors(picture)) return { range: chosenRange(scale, rangeOf(raster, [0, 1, 2])), opaque };

  const isLabels = schema.includes("SegmentationImage");
  const isDepth = schema.includes("DepthImage") || DEPTH_ENCODING.test(picture.encoding);
  const isMeasured = isLabels || isDepth;
  const missing = isDepth && elementType === "uint16" ? 0 : undefined;
  const shown = colorModel === "other" ? Math.min(channel, raster.channels - 1) : 0;
  const isPhotograph = elementType === "uint8" && !isMeasured;
  return {
    range: chosenRange(scale, isPhotograph ? EIGHT_BITS : rangeOf(raster, [shown], missing)),
    mapped: { channel: shown, map: scale.map ?? (isMeasured ? "turbo" : "grey") },
    opaque,
    missing,
  };
}
