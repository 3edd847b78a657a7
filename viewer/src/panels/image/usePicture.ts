import { useEffect, useState } from "react";
import { fetchImage } from "../../api/media";
import type { MessageQuery, Recording, Topic } from "../../api/types";
import { useBulkQuery } from "../../state/useBulkQuery";
import { AssetPlayer, type AssetTopic } from "./AssetPlayer";
import { holds, mediaKindOf } from "./mediaKinds";
import { pictureOfImage, type Showing } from "./picture";
import { StreamPlayer } from "./StreamPlayer";

function assetTopics(recording: Recording): AssetTopic[] {
  return recording.topics
    .filter((topic) => holds(topic, "asset"))
    .map((topic) => ({
      name: topic.name,
      version: topic.version,
      timeless: topic.static || holds(topic, "reference"),
    }));
}

/**
 * What a topic of images or video shows. `frame` picks one of a video file that is viewed alone.
 * The caller must stay with one topic: decoders are closed when it unmounts.
 */
export function usePicture(recording: Recording, topic: Topic, query: MessageQuery, frame: number) {
  const [{ stream, files }] = useState(() => ({
    stream: new StreamPlayer(),
    files: new AssetPlayer(),
  }));
  useEffect(
    () => () => {
      stream.release();
      files.release();
    },
    [stream, files],
  );

  const kind = mediaKindOf(topic);
  const assets = kind === "asset" || kind === "reference" ? assetTopics(recording) : [];
  return useBulkQuery(
    { kind, query, version: topic.version, assets, frame },
    async ({ kind, query, assets, frame }, signal): Promise<Showing> => {
      if (kind === "stream") return stream.show(query, signal);
      if (kind === "reference") return files.showReferred(query, assets, signal);
      if (kind === "asset") return files.showNumbered(query, assets, frame, signal);
      const image = await fetchImage(query, signal);
      return image && pictureOfImage(image);
    },
  );
}
