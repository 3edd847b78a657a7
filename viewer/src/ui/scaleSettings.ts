import * as v from "valibot";
import { COLOR_MAPS } from "./colorMaps";

const rangeEnd = v.optional(v.pipe(v.number(), v.finite()));

export const indexSetting = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

/** The members of a ScaleChoice, as a layout file may hold them. */
export const SCALE_SETTINGS = {
  map: v.optional(v.picklist(COLOR_MAPS)),
  min: rangeEnd,
  max: rangeEnd,
};
