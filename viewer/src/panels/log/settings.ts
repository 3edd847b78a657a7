import * as v from "valibot";
import { LEVELS } from "../../api/log";
import type { Topic } from "../../api/types";
import { hasSchema } from "../../state/topicChoice";

export const SETTINGS = v.object({
  topics: v.optional(v.array(v.string())),
  level: v.optional(v.picklist(LEVELS)),
  search: v.optional(v.string()),
});

export type Settings = v.InferOutput<typeof SETTINGS>;

const LOG = /^((rosgraph_msgs|rcl_interfaces|foxglove(_msgs)?)[./:]+(msg[/:]+)?Log|TextLog)$/;
const STRING = /^(std_msgs|example_interfaces)[/:]+(msg[/:]+)?String$/;

export function isLog(topic: Topic): boolean {
  return hasSchema(topic, LOG);
}

/** Such a topic may as well hold a robot's description, so it is read only if the user asks. */
export function isString(topic: Topic): boolean {
  return hasSchema(topic, STRING);
}
