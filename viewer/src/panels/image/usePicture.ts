import { useEffect, useState } from "react";
import { fetchImage } from "../../api/media";
import type { Subscription } from "../../api/Subscription";
import type { MessageQuery, Recording, Topic } from "../../api/types";
import { useBulkQuery } from "../../state/useBulkQuery";
import { AssetPlayer, type AssetTopic } from "./AssetPlayer";
import { holds, type MediaKind, mediaKindOf } from "./mediaKinds";
import { pictureOfImage, type Showing } from "./picture";
import { StreamPlayer } from "./StreamPlayer";

interface PictureRequest {
  kind: MediaKind | undefined;
  query: MessageQuery;
  assets: AssetTopic[];
  frame: number;
}

function assetTopics(recording: Recording): AssetTopic[] {
  return recording.topics
    .filter((topic) => holds(topic, "asset"))
    .map((topic) => ({
      name: topic.name,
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
  async function load(request: PictureRequest, server: Subscription): Promise<Showing> {
    const { kind, query, assets, frame } = request;
    if (kind === "stream") return stream.show(query, server);
    if (kind === "reference") return files.showReferred(query, assets, server);
    if (kind === "asset") return files.showNumbered(query, assets, frame, server);
    const image = await fetchImage(query, server);
    return image && pictureOfImage(image);
  }
  return useBulkQuery({ kind, query, assets, frame }, load);
}
