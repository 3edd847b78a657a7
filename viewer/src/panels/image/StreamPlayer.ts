import type { Asker } from "../../api/asker";
import { fetchVideoRun, prepareVideoRun, type VideoRun } from "../../api/media";
import type { Subscription } from "../../api/Subscription";
import type { MessageQuery } from "../../api/types";
import { codecOfKeyframe, isKnownFormat } from "./codecNames";
import { FrameDecoder } from "./FrameDecoder";
import { type Absence, isPicture, type Picture, type Showing } from "./picture";

/** Long, because giving up on a slow decoder means starting over from the keyframe. */
const PATIENCE_MS = 1000;

/** A decoder that kept this many frames in a row will keep them all, and is not waited for. */
const STALLS_TO_GIVE_UP = 2;

/** Shows the frames of one video stream, and decodes each only once while time moves forwards. */
export class StreamPlayer {
  #decoder: FrameDecoder | undefined;
  /** The frame that the decoder had last. */
  #last: { timeline: string; picture: Picture } | undefined;
  #framesFed = 0;
  #stalls = 0;

  /** One call at a time. */
  async show(query: MessageQuery, server: Subscription): Promise<Showing> {
    let showing: Showing = null;
    try {
      showing = await this.#advance(query, server);
      if (query.at === undefined && isPicture(showing) && showing.time !== null) {
        prepareVideoRun({ ...query, after: showing.time }, server);
      }
      return showing;
    } finally {
      if (isPicture(showing)) this.#last = { timeline: query.timeline, picture: showing };
      else this.release();
    }
  }

  release(): void {
    this.#decoder?.close();
    this.#decoder = undefined;
    this.#last = undefined;
  }

  async #advance(query: MessageQuery, server: Asker): Promise<Showing> {
    const last = this.#last?.timeline === query.timeline ? this.#last.picture : undefined;
    let run = await fetchVideoRun({ ...query, after: last?.time ?? undefined }, server);
    if (run?.decodable && !run.starts_with_keyframe) {
      if (last && run.sizes.values.length === 0) return last;
      if (this.#decoder?.acceptsMore) return this.#decode(this.#decoder, run);
      run = await fetchVideoRun(query, server);
    }
    if (!run) return null;
    if (!isKnownFormat(run.format)) {
      const advice = `It is "${run.format}". A stream must be h264, h265, vp9 or av1.`;
      return { title: "The video's format is unknown", advice };
    }
    if (!run.decodable) {
      const advice = "No keyframe precedes this frame. The picture starts at the next one.";
      return { title: "Waiting for a keyframe", advice };
    }
    const decoder = await this.#decoderFor(run, server.signal);
    return decoder instanceof FrameDecoder ? this.#decode(decoder, run) : decoder;
  }

  async #decoderFor(run: VideoRun, signal: AbortSignal): Promise<FrameDecoder | Absence> {
    const codec = codecOfKeyframe(run.format, run.data.values.subarray(0, run.sizes.values[0]));
    const current = this.#decoder;
    if (current?.acceptsMore && current.codec === (codec ?? current.codec)) return current;
    this.release();
    if (!codec) {
      const advice = "Have the encoder repeat them in every keyframe.";
      return { title: "The keyframe lacks its parameter sets", advice };
    }
    // Hardware decoders tend to keep frames back, and a stream has no later ones to push them out.
    const config = { codec, optimizeForLatency: true };
    const software = { ...config, hardwareAcceleration: "prefer-software" } as const;
    const opened = await FrameDecoder.open([software, config], signal);
    if (opened instanceof FrameDecoder) this.#decoder = opened;
    return opened;
  }

  async #decode(decoder: FrameDecoder, run: VideoRun): Promise<Picture> {
    // A count serves as the timestamp, since a timeline's times may repeat.
    decoder.want(this.#framesFed + run.sizes.values.length);
    let start = 0;
    for (const [index, size] of run.sizes.values.entries()) {
      const data = run.data.values.subarray(start, start + size);
      decoder.feed(data, ++this.#framesFed, index === 0 && run.starts_with_keyframe);
      start += size;
    }
    if (this.#stalls < STALLS_TO_GIVE_UP && (await decoder.arrives(PATIENCE_MS))) {
      this.#stalls = 0;
    } else {
      this.#stalls += 1;
      await decoder.flush();
    }
    return { ...decoder.take(), time: run.time, frameId: run.frame_id };
  }
}
