import { familyOf } from "./codecNames";
import type { Absence, Picture } from "./picture";

export type DecodedFrame = Omit<Picture, "time" | "frameId">;

/**
 * A VideoDecoder that is asked for one frame at a time, by timestamp. It closes earlier frames as
 * they come, holds later ones until they are asked for, and lets no VideoFrame out.
 */
export class FrameDecoder {
  readonly codec: string;
  readonly #decoder: VideoDecoder;
  readonly #held = new Map<number, VideoFrame>();
  readonly #canvas = new OffscreenCanvas(0, 0);
  #wanted = Number.NEGATIVE_INFINITY;
  #flushed = false;
  #failure: string | undefined;
  #onProgress: (() => void) | undefined;

  /** Takes the first of a codec's configurations that the browser supports. */
  static async open(
    configs: [VideoDecoderConfig, ...VideoDecoderConfig[]],
    signal: AbortSignal,
  ): Promise<FrameDecoder | Absence> {
    if (typeof VideoDecoder === "undefined") {
      return {
        title: "This page cannot decode video",
        advice: isSecureContext
          ? "This browser lacks WebCodecs."
          : "Browsers allow that only on localhost or over HTTPS. Forward the port with ssh -L.",
      };
    }
    for (const config of configs) {
      const support = await VideoDecoder.isConfigSupported(config).catch(() => undefined);
      // Nobody would close a decoder that was opened for a panel that has gone.
      signal.throwIfAborted();
      if (support?.supported) return new FrameDecoder(config);
    }
    const [{ codec }] = configs;
    return {
      title: `This browser cannot decode ${familyOf(codec)}`,
      advice: `The video's codec is ${codec}. Try another browser, or record in H.264, VP9 or AV1.`,
    };
  }

  private constructor(config: VideoDecoderConfig) {
    this.codec = config.codec;
    this.#decoder = new VideoDecoder({
      output: (frame) => this.#receive(frame),
      error: (error) => {
        this.#failure = error.message;
        this.close();
      },
    });
    this.#decoder.ondequeue = () => this.#onProgress?.();
    this.#decoder.configure(config);
  }

  /** False after a flush or a failure, and once the browser has reclaimed an idle decoder. */
  get acceptsMore(): boolean {
    return !this.#flushed && this.#decoder.state === "configured";
  }

  holds(timestamp: number): boolean {
    return this.#held.has(timestamp);
  }

  /** Names the frame that `arrives` and `take` are about, and gives up all earlier ones. */
  want(timestamp: number): void {
    this.#wanted = timestamp;
    for (const held of this.#held.keys()) if (held < timestamp) this.#drop(held);
  }

  feed(data: Uint8Array, timestamp: number, isKeyframe: boolean): void {
    const type = isKeyframe ? "key" : "delta";
    this.#decoder.decode(new EncodedVideoChunk({ type, timestamp, data }));
  }

  /**
   * Waits for the wanted frame, or until the decoder has sat idle for `patienceMs`. A decoder may
   * keep a frame until it is fed more, and nothing but its silence says so.
   */
  async arrives(patienceMs: number): Promise<boolean> {
    while (!this.holds(this.#wanted)) {
      this.#checkOpen();
      const idle = this.#decoder.decodeQueueSize === 0;
      let timer: ReturnType<typeof setTimeout> | undefined;
      const progressed = await new Promise<boolean>((resolve) => {
        this.#onProgress = () => resolve(true);
        if (idle) timer = setTimeout(resolve, patienceMs, false);
      });
      clearTimeout(timer);
      if (!progressed) return false;
    }
    return true;
  }

  /** Makes the decoder give up what it keeps. It accepts no more afterwards. */
  async flush(): Promise<void> {
    this.#flushed = true;
    // The error callback has the cause of a failure.
    await this.#decoder.flush().catch(() => undefined);
    this.#checkOpen();
  }

  /** The pixels of the wanted frame, which must have arrived. */
  take(): DecodedFrame {
    const frame = this.#held.get(this.#wanted);
    if (!frame) throw new Error("The video's data gives no picture for this frame.");
    const { displayWidth: width, displayHeight: height } = frame;
    Object.assign(this.#canvas, { width, height });
    const context = this.#canvas.getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("The browser has no room for a video frame.");
    context.drawImage(frame, 0, 0);
    this.#drop(this.#wanted);
    return {
      raster: {
        width,
        height,
        channels: 4,
        values: context.getImageData(0, 0, width, height).data,
      },
      elementType: "uint8",
      colorModel: "rgb",
      encoding: familyOf(this.codec),
    };
  }

  close(): void {
    if (this.#decoder.state !== "closed") this.#decoder.close();
    for (const held of this.#held.keys()) this.#drop(held);
    this.#canvas.width = 0;
    this.#onProgress?.();
  }

  #receive(frame: VideoFrame): void {
    if (frame.timestamp < this.#wanted || this.holds(frame.timestamp)) frame.close();
    else this.#held.set(frame.timestamp, frame);
    this.#onProgress?.();
  }

  #drop(timestamp: number): void {
    this.#held.get(timestamp)?.close();
    this.#held.delete(timestamp);
  }

  #checkOpen(): void {
    if (this.#decoder.state !== "closed") return;
    const cause = this.#failure ?? "The decoder was closed.";
    throw new Error(`The browser failed on this frame, or on one since the keyframe: ${cause}`);
  }
}
