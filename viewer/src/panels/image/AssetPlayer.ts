import { fetchVideoFile, fetchVideoIndex } from "../../api/media";
import type { MessageQuery } from "../../api/types";
import { Clip } from "./Clip";
import { fetchOwnReference, fetchReference } from "./frameReference";
import type { Showing } from "./picture";

/** A topic that holds video files. */
export interface AssetTopic {
  name: string;
  version: string;
  /** Whether it has one file for all times. */
  timeless: boolean;
}

/** Shows frames of video files. It holds the one file that shows, and fetches that once. */
export class AssetPlayer {
  #held: { identity: string; clip: Clip } | undefined;

  /** The frame that the query's topic refers to. One call at a time. */
  async showReferred(
    query: MessageQuery,
    assets: AssetTopic[],
    signal: AbortSignal,
  ): Promise<Showing> {
    const holdsFile = assets.some(({ name }) => name === query.topic);
    const reference = await (holdsFile ? fetchOwnReference : fetchReference)(query, signal);
    const asset = assets.find(({ name }) => name === reference?.videoTopic);
    const clip = asset && (await this.#clipOf(asset, query, signal));
    if (!reference || !clip) {
      this.release();
      const advice = `This frame is in ${reference?.videoTopic}, which holds no video file here.`;
      return reference && { title: "The video is missing", advice };
    }
    const frame = await clip.decode(clip.frameAt(reference.videoNanoseconds), signal);
    return "raster" in frame ? { ...frame, time: reference.time, frameId: "" } : frame;
  }

  /** A frame of the file on the query's topic, by its number. One call at a time. */
  async showNumbered(
    query: MessageQuery,
    assets: AssetTopic[],
    number: number,
    signal: AbortSignal,
  ): Promise<Showing> {
    const asset = assets.find(({ name }) => name === query.topic);
    const clip = asset && (await this.#clipOf(asset, query, signal));
    if (!clip) {
      this.release();
      return null;
    }
    const frame = await clip.decode(number, signal);
    const { time, frameCount } = clip;
    return "raster" in frame ? { ...frame, time, frameCount, frameId: "" } : frame;
  }

  release(): void {
    this.#held?.clip.release();
    this.#held = undefined;
  }

  async #clipOf(asset: AssetTopic, when: MessageQuery, signal: AbortSignal) {
    const query = { ...when, topic: asset.name, at: asset.timeless ? undefined : when.at };
    const identity = JSON.stringify([asset.name, asset.version, query.timeline]);
    if (this.#held?.identity === identity) {
      const { clip } = this.#held;
      if (asset.timeless || (await fetchVideoIndex(query, signal))?.time === clip.time) return clip;
    }
    this.release();
    const file = await fetchVideoFile(query, signal);
    if (file) this.#held = { identity, clip: new Clip(file) };
    return this.#held?.clip;
  }
}
