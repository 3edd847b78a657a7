import * as v from "valibot";
import { GRAINS } from "./periods";

const filterSchema = v.object({
  dimension: v.string(),
  value: v.nullable(v.union([v.string(), v.number(), v.boolean()])),
});

export const settingsSchema = v.object({
  /** By default the project's first. */
  view: v.optional(v.string()),
  /** The one that is charted and ranked by; by default the view's first. */
  measure: v.optional(v.string()),
  /** The period up to the watermark. Left out for all time. */
  last: v.optional(v.string()),
  /** Left out for one that suits the range. */
  grain: v.optional(v.picklist(GRAINS.map(({ period }) => period))),
  compare: v.optional(v.boolean(), false),
  filters: v.optional(v.array(filterSchema), []),
});

export type MetricsSettings = v.InferOutput<typeof settingsSchema>;
export type Filter = v.InferOutput<typeof filterSchema>;
