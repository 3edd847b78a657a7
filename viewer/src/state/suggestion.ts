import type { Field } from "../api/types";
import { isOutsideLists, measuredLeaves } from "./fields";
import type { SeriesSource } from "./series";

const SERIES_SUGGESTED = 3;

/** From best to worst. An index in a list need not mean the same thing in every message. */
export const ORIGINS = ["imu", "members", "lists", "none"] as const;

/** The page's own choice of a topic, and of its series if it has any numbers. */
export interface Suggestion {
  origin: (typeof ORIGINS)[number];
  topic: string;
  sources: SeriesSource[];
}

/** What to plot of a topic. */
export function suggestFor(topic: string, fields: Field[]): Suggestion {
  const numbers = measuredLeaves(fields)
    .filter(({ field }) => field.kind === "number")
    .map(({ path }) => path);
  const paths = {
    imu: numbers.filter((path) => path[0] === "linear_acceleration"),
    members: numbers.filter(isOutsideLists),
    lists: numbers,
    none: [],
  };
  const origin = ORIGINS.find((one) => paths[one].length > 0) ?? "none";
  const chosen = paths[origin].slice(0, SERIES_SUGGESTED);
  return { origin, topic, sources: chosen.map((path) => ({ topic, path, stepped: false })) };
}
