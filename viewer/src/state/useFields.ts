import { fetchFields } from "../api/client";
import type { Field, Topic } from "../api/types";
import { useQuery, useSlowVersion } from "./useQuery";

/** A topic's fields, once they are known. They can grow with the data. */
export function useFields(recording: string, topic: Topic | undefined): Field[] | undefined {
  const version = useSlowVersion(topic?.name ?? "", topic?.version ?? "");
  const outcome = useQuery(
    topic && { address: { recording, topic: topic.name }, version },
    ({ address }, signal) => fetchFields(address, signal),
  );
  return outcome?.request.address.topic === topic?.name ? outcome?.answer : undefined;
}
