import type { VideoFile } from "../../api/media";
import type { Time } from "../../api/types";
import { type DecodedFrame, FrameDecoder } from "./FrameDecoder";
import type { Absence } from "./picture";

/** Short, because feeding a slow decoder early costs nothing. */
const PATIENCE_MS = 10;

/** The most frames that H.264 and H.265 let a decoder keep for reordering. */
const MAX_LOOKAHEAD = 16;

/** Rounding can put a reference just before the frame that it means. */
const TOLERANCE_NS = 1000n;

/** Of an H.264 sample, whose units each follow their length. `avcC` gives that length's size. */
function hasIdrSlice(sample: Uint8Array, avcC: Uint8Array): boolean {
  const lengthSize = ((avcC[4] ?? 0) & 3) + 1;
  for (let at = lengthSize; at < sample.length; ) {
    if (((sample[at] ?? 0) & 0x1f) === 5) return true;
    const length = sample.subarray(at - lengthSize, at).reduce((sum, byte) => sum * 256 + byte, 0);
    at += length + lengthSize;
  }
  return false;
}

/** An MP4 file's video. Moving forwards, it decodes each sample only once. */
export class Clip {
  readonly #video: VideoFile;
  /** By sample, its place in the order of showing. It is negative for one that is never shown. */
  readonly #timestamps: Int32Array;
  #decoder: FrameDecoder | undefined;
  #nextSample = 0;
  #last: { timestamp: number; frame: DecodedFrame } | undefined;

  constructor(video: VideoFile) {
    this.#video = video;
    const count = video.sample_sizes.values.length;
    this.#timestamps = Int32Array.from({ length: count }, (_, sample) => sample - count);
    for (const [frame, sample] of video.frame_samples.values.entries()) {
      if (this.#timestampOf(sample) < 0) this.#timestamps[sample] = frame;
    }
  }

  /** When it was logged, or null if it is static. */
  get time(): Time | null {
    return this.#video.time;
  }

  get frameCount(): number {
    return this.#video.frame_times.values.length;
  }

  /** The frame that shows at a time in the video. */
  frameAt(nanoseconds: bigint): number {
    const latest = nanoseconds + TOLERANCE_NS;
    const frame = this.#video.frame_times.values.findLastIndex((time) => time <= latest);
    return Math.max(0, frame);
  }

  /** One call at a time. */
  async decode(frame: number, signal: AbortSignal): Promise<DecodedFrame | Absence> {
    const sample = this.#video.frame_samples.values[Math.min(frame, this.frameCount - 1)];
    if (sample === undefined) return { title: "The video is empty", advice: "It has no frames." };
    const timestamp = this.#timestampOf(sample);
    if (this.#last?.timestamp === timestamp) return this.#last.frame;

    const decoder = this.#decoderOnTheWayTo(sample) ?? (await this.#seek(sample, signal));
    if (!(decoder instanceof FrameDecoder)) return decoder;
    decoder.want(timestamp);
    while (this.#nextSample <= sample) this.#feed(decoder);
    const end = Math.min(this.#timestamps.length, sample + 1 + MAX_LOOKAHEAD);
    while (!(await decoder.arrives(PATIENCE_MS))) {
      if (this.#nextSample >= end) {
        await decoder.flush();
        break;
      }
      this.#feed(decoder);
    }
    this.#last = { timestamp, frame: decoder.take() };
    return this.#last.frame;
  }

  release(): void {
    this.#decoder?.close();
    this.#decoder = undefined;
    this.#last = undefined;
  }

  #timestampOf(sample: number): number {
    return this.#timestamps[sample] ?? 0;
  }

  #bytesOf(sample: number): Uint8Array {
    const { file, sample_offsets, sample_sizes } = this.#video;
    const start = Number(sample_offsets.values[sample]);
    return file.values.subarray(start, start + Number(sample_sizes.values[sample]));
  }

  /** A file marks H.264's recovery points as keyframes too, but Chromium fails to start there. */
  #isKeyframe(sample: number): boolean {
    const { codec, configuration, sample_keyframes } = this.#video;
    if (!sample_keyframes.values[sample]) return false;
    if (sample === 0 || !codec.startsWith("avc")) return true;
    return hasIdrSlice(this.#bytesOf(sample), configuration.values);
  }

  /** A sample that follows a keyframe but is shown before it needs the keyframe before that. */
  #keyframeFor(sample: number): number {
    for (let at = sample; at > 0; at--) {
      if (this.#isKeyframe(at) && this.#timestampOf(at) <= this.#timestampOf(sample)) return at;
    }
    return 0;
  }

  #decoderOnTheWayTo(sample: number): FrameDecoder | undefined {
    const decoder = this.#decoder;
    const timestamp = this.#timestampOf(sample);
    if (!decoder || !this.#last || timestamp < this.#last.timestamp) return undefined;
    if (decoder.holds(timestamp)) return decoder;
    return decoder.acceptsMore && this.#nextSample >= this.#keyframeFor(sample)
      ? decoder
      : undefined;
  }

  async #seek(sample: number, signal: AbortSignal): Promise<FrameDecoder | Absence> {
    this.release();
    const { codec, width, height, configuration } = this.#video;
    // VP9 and AV1 carry their parameters in the stream.
    const description = /^(avc|hvc|hev)/.test(codec) ? configuration.values : undefined;
    const config = { codec, description, codedWidth: width, codedHeight: height };
    const opened = await FrameDecoder.open([{ ...config, optimizeForLatency: true }], signal);
    if (opened instanceof FrameDecoder) this.#decoder = opened;
    this.#nextSample = this.#keyframeFor(sample);
    return opened;
  }

  #feed(decoder: FrameDecoder): void {
    const sample = this.#nextSample++;
    decoder.feed(this.#bytesOf(sample), this.#timestampOf(sample), this.#isKeyframe(sample));
  }
}
