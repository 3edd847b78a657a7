// The routes for images, tensors and video, which docs/views.md describes.

import { type Asker, readJson } from "./asker";
import { type PackedArray, readBundle } from "./bundle";
import { readTime } from "./json";
import type { Subscription } from "./Subscription";
import type { MessageQuery, Time } from "./types";

export interface Logged {
  /** Null if the message is static. */
  time: Time | null;
}

export interface Image extends Logged {
  frame_id: string;
  encoding: string;
  color_model: "mono" | "mono_alpha" | "rgb" | "rgba" | "other";
  /** Height, width and channels. */
  pixels: PackedArray;
}

export interface SliceChoice {
  /** Of the rows and of the columns. */
  dimensions?: [number, number];
  /** One for every dimension. */
  indices?: number[];
}

export interface Tensor extends Logged {
  shape: number[];
  /** Empty, or one for every dimension. */
  dimension_names: string[];
  /** Those that the slice spans: two, unless the tensor has fewer. */
  dimensions: number[];
  slice: PackedArray;
}

export interface VideoAsset extends Logged {
  codec: string;
  width: number;
  height: number;
  configuration: PackedArray<Uint8Array>;
  /** Frames are in the order of showing, and samples in that of decoding. */
  frame_times: PackedArray<BigInt64Array>;
  frame_samples: PackedArray<Uint32Array>;
  sample_offsets: PackedArray<BigUint64Array>;
  sample_sizes: PackedArray<Uint32Array>;
  sample_keyframes: PackedArray<Uint8Array>;
}

export interface VideoFile extends VideoAsset {
  file: PackedArray<Uint8Array>;
}

/** The frames of a stream that lead up to the one to show. */
export interface VideoRun extends Logged {
  frame_id: string;
  format: string;
  /** False if no keyframe precedes the frame. */
  decodable: boolean;
  starts_with_keyframe: boolean;
  sizes: PackedArray<Uint32Array>;
  data: PackedArray<Uint8Array>;
}

/** Gives null where no message shows. */
function fetchView<View extends Logged>(
  path: string,
  member: string,
  body: object,
  server: Asker,
): Promise<View | null> {
  return server.ask(path, body, (answer) => {
    const wire = (readBundle(answer) as Record<string, { time: string | null } | null>)[member];
    return wire ? ({ ...wire, time: readTime(wire.time) } as View) : null;
  });
}

export function fetchImage(query: MessageQuery, server: Asker) {
  return fetchView<Image>("/api/image", "image", query, server);
}

export function fetchTensor(query: MessageQuery & SliceChoice, server: Asker) {
  return fetchView<Tensor>("/api/tensor", "tensor", query, server);
}

/** The least and the greatest finite value of a whole tensor, if it has any. */
export async function fetchTensorRange(query: MessageQuery, server: Asker) {
  type Answer = { stats: { channels: { count: number; min: number; max: number }[] } | null };
  const { stats } = await server.ask("/api/tensor/stats", query, readJson<Answer>);
  const whole = stats?.channels[0];
  return whole?.count ? { min: whole.min, max: whole.max } : undefined;
}

export function fetchVideoIndex(query: MessageQuery, server: Asker) {
  return fetchView<VideoAsset>("/api/video/asset", "video", query, server);
}

export function fetchVideoFile(query: MessageQuery, server: Asker) {
  return fetchView<VideoFile>("/api/video/asset", "video", { ...query, file: true }, server);
}

/** With `after`, the time of a frame in the run, only later frames come. */
export function fetchVideoRun(query: MessageQuery & { after?: Time }, server: Asker) {
  return fetchView<VideoRun>("/api/video/stream", "video", query, server);
}

/** Has the frames that follow `after` pushed, for a later `fetchVideoRun`. */
export function prepareVideoRun(query: MessageQuery & { after: Time }, server: Subscription) {
  server.prepare("/api/video/stream", query);
}
