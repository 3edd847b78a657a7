import { fetchFields } from "../api/client";
import type { Field, Topic } from "../api/types";
import { useQuery } from "./useQuery";

/** A topic's fields, once they are known. They can grow with the data. */
export function useFields(recording: string, topic: Topic | undefined): Field[] | undefined {
  const outcome = useQuery(topic && { recording, topic: topic.name }, fetchFields, { slow: true });
  return outcome?.request.topic === topic?.name ? outcome?.answer : undefined;
}
