import type { Asker } from "../../api/asker";
import { fetchMessage, fetchSamples } from "../../api/client";
import { fetchVideoIndex, type Logged } from "../../api/media";
import type { MessageQuery } from "../../api/types";

const RERUN_TIME = "VideoFrameReference:timestamp";
const RERUN_TOPIC = "VideoFrameReference:video_reference";

/** So early that only a static value is there. */
const BEFORE_ALL_ROWS = -(2n ** 62n);

/** Says which frame of which video file shows. */
export interface FrameReference extends Logged {
  videoTopic: string;
  videoNanoseconds: bigint;
}

/** From a topic that holds only references. */
export async function fetchReference(
  query: MessageQuery,
  server: Asker,
): Promise<FrameReference | null> {
  const { message, time, error } = await fetchMessage(query, server);
  if (error !== null) throw new Error(error);
  const nanoseconds = message?.video_time_ns ?? message?.[RERUN_TIME];
  if (typeof nanoseconds !== "number" && typeof nanoseconds !== "bigint") return null;
  const entity = message?.[RERUN_TOPIC];
  const named = typeof entity === "string" && entity ? entity.replace(/^\/?/, "/") : undefined;
  const videoTopic = String(named ?? (message?.video_topic || query.topic));
  return { time, videoTopic, videoNanoseconds: BigInt(nanoseconds) };
}

/**
 * From a Rerun entity that holds the file too. Its message would bring the whole file along, so
 * the file's index gives the row's time, and a series of that instant gives the one field.
 */
export async function fetchOwnReference(
  query: MessageQuery,
  server: Asker,
): Promise<FrameReference | null> {
  const index = await fetchVideoIndex(query, server);
  if (!index) return null;
  const { recording, topic, timeline } = query;
  const instant = index.time ?? BEFORE_ALL_ROWS;
  const { times, values } = await fetchSamples(
    { recording, topic, timeline, path: [RERUN_TIME], start: instant, end: instant, buckets: 1 },
    server,
  );
  const nanoseconds = values[times.lastIndexOf(0)];
  if (nanoseconds == null) return null;
  return { time: index.time, videoTopic: topic, videoNanoseconds: BigInt(nanoseconds) };
}
