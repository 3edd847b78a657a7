import type { Asker } from "../../api/asker";
import { fetchVideoFile, fetchVideoIndex, type VideoFile } from "../../api/media";
import type { MessageQuery } from "../../api/types";
import { Clip } from "./Clip";
import { fetchOwnReference, fetchReference } from "./frameReference";
import type { Showing } from "./picture";

/** A topic that holds video files. */
export interface AssetTopic {
  name: string;
  /** Whether it has one file for all times. */
  timeless: boolean;
}

/** Shows frames of video files. It holds the one file that shows, and fetches that once. */
export class AssetPlayer {
  #held: { query: MessageQuery; file: VideoFile; clip: Clip } | undefined;

  /** The frame that the query's topic refers to. One call at a time. */
  async showReferred(query: MessageQuery, assets: AssetTopic[], server: Asker): Promise<Showing> {
    const holdsFile = assets.some(({ name }) => name === query.topic);
    const reference = await (holdsFile ? fetchOwnReference : fetchReference)(query, server);
    const asset = assets.find(({ name }) => name === reference?.videoTopic);
    const clip = asset && (await this.#clipOf(asset, query, server));
    if (!reference || !clip) {
      this.release();
      const advice = `This frame is in ${reference?.videoTopic}, which holds no video file here.`;
      return reference && { title: "The video is missing", advice };
    }
    const frame = await clip.decode(clip.frameAt(reference.videoNanoseconds), server.signal);
    return "raster" in frame ? { ...frame, time: reference.time, frameId: "" } : frame;
  }

  /** A frame of the file on the query's topic, by its number. One call at a time. */
  async showNumbered(
    query: MessageQuery,
    assets: AssetTopic[],
    number: number,
    server: Asker,
  ): Promise<Showing> {
    const asset = assets.find(({ name }) => name === query.topic);
    const clip = asset && (await this.#clipOf(asset, query, server));
    if (!clip) {
      this.release();
      return null;
    }
    const frame = await clip.decode(number, server.signal);
    const { time, frameCount } = clip;
    return "raster" in frame ? { ...frame, time, frameCount, frameId: "" } : frame;
  }

  release(): void {
    this.#held?.clip.release();
    this.#held = undefined;
  }

  async #clipOf(asset: AssetTopic, when: MessageQuery, server: Asker) {
    const wanted = { ...when, topic: asset.name, at: asset.timeless ? undefined : when.at };
    const query = await this.#queryForFile(wanted, server);
    const file = await fetchVideoFile(query, server);
    if (file !== this.#held?.file) {
      this.release();
      if (file) this.#held = { query, file, clip: new Clip(file) };
    }
    return this.#held?.clip;
  }

  /** While the cursor stays on one file, the query that fetched it stands. */
  async #queryForFile(wanted: MessageQuery, server: Asker): Promise<MessageQuery> {
    if (wanted.at === undefined || this.#held?.query.at === undefined) return wanted;
    const { query, file } = this.#held;
    if (query.topic !== wanted.topic || query.timeline !== wanted.timeline) return wanted;
    return (await fetchVideoIndex(wanted, server))?.time === file.time ? query : wanted;
  }
}
