import * as v from "valibot";
import { describeError } from "../api/asker";
import { type Area, newPanelId, type PanelState, panelsOf, simplify } from "./layout";
import type { PanelKind } from "./panelKind";
import { INDEX } from "./series";
import type { TimeChoice } from "./timeView";

// Users keep these files, so whatever version 1 takes now, it must take in every release.
const FORMAT = "tailrace-layout";
const VERSION = 1;

export const MOST_PANELS = 64;
export const MOST_LAYOUT_BYTES = 1 << 20;

/** What a layout file or a link holds. */
export interface Setup {
  layout: Area;
  /** What the topic tree shows and points at. */
  selected: { recording?: string; topic?: string };
  time: TimeChoice;
}

const NOT_A_TIME = 'a time is a 64-bit integer in quotes, such as "1704067200000000000"';
const TIME = v.pipe(
  v.string(NOT_A_TIME),
  v.regex(/^-?\d{1,19}$/, NOT_A_TIME),
  v.transform((digits) => BigInt(digits)),
  v.check((time) => BigInt.asIntN(64, time) === time, NOT_A_TIME),
);
const ZOOM = v.pipe(
  v.object({ start: TIME, end: TIME }),
  v.check(({ start, end }) => start < end, "its start must be before its end"),
);
const NAME = v.optional(v.string());
const SHARE = v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(1e6)), 1);

function memberOf(input: unknown, name: string): unknown {
  return typeof input === "object" && input !== null ? Reflect.get(input, name) : undefined;
}

function setupSchema(kinds: readonly PanelKind[]): v.GenericSchema<unknown, Setup> {
  // A kind from a later release keeps its settings, unchecked.
  const panel = v.lazy((input): v.GenericSchema<unknown, PanelState> => {
    const known = kinds.find(({ id }) => id === memberOf(input, "kind"));
    const settings = v.optional(known?.settings ?? v.unknown(), {});
    return v.pipe(
      v.object({ kind: v.string(), recording: NAME, settings }),
      v.transform((read) => ({ ...read, id: newPanelId() })),
    );
  });
  const tabs = v.pipe(
    v.object({ share: SHARE, tabs: v.array(panel), front: v.optional(INDEX, 0) }),
    v.check(({ tabs, front }) => front === 0 || front < tabs.length, "front names no tab"),
  );
  const area: v.GenericSchema<unknown, Area> = v.lazy((input) =>
    (memberOf(input, "split") ?? memberOf(input, "areas")) === undefined
      ? tabs
      : v.object({ share: SHARE, split: v.picklist(["row", "column"]), areas: v.array(area) }),
  );
  const time = v.object({ timeline: NAME, cursor: v.optional(TIME), zoom: v.optional(ZOOM) });
  return v.object({
    layout: area,
    selected: v.optional(v.object({ recording: NAME, topic: NAME }), {}),
    time: v.optional(time, {}),
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`It is not JSON in UTF-8: ${describeError(cause)}`, { cause });
  }
}

function describeIssue(issue: v.BaseIssue<unknown>): string {
  const place = v.getDotPath(issue);
  return issue.input === undefined ? `"${place}" is missing.` : `At ${place}: ${issue.message}.`;
}

/** Throws an error that tells a person what is wrong with `text`, and where. */
export function readSetup(text: string, kinds: readonly PanelKind[]): Setup {
  const json = parseJson(text);
  if (memberOf(json, "format") !== FORMAT) {
    throw new Error(`It is not a Tailrace layout: it lacks "format": "${FORMAT}".`);
  }
  const version = memberOf(json, "version");
  if (typeof version === "number" && version > VERSION) {
    throw new Error(
      `It has version ${version}, and this release reads ${VERSION}. Update Tailrace.`,
    );
  }
  if (version !== VERSION) throw new Error(`Its "version" must be the number ${VERSION}.`);

  const result = v.safeParse(setupSchema(kinds), json, { abortEarly: true });
  if (!result.success) throw new Error(describeIssue(result.issues[0]));
  const count = panelsOf(result.output.layout).length;
  if (count > MOST_PANELS)
    throw new Error(`It has ${count} panels, and ${MOST_PANELS} is the most.`);
  return { ...result.output, layout: simplify(result.output.layout) };
}

function toWire(area: Area): object {
  const share = Number(area.share.toPrecision(4));
  if ("areas" in area) return { share, split: area.split, areas: area.areas.map(toWire) };
  const tabs = area.tabs.map(({ kind, recording, settings }) => ({ kind, recording, settings }));
  return { share, front: area.front, tabs };
}

export function writeSetup({ layout, selected, time }: Setup, indent = 0): string {
  const { timeline, cursor, zoom } = time;
  const file = {
    format: FORMAT,
    version: VERSION,
    layout: toWire(layout),
    selected,
    time: {
      timeline,
      cursor: cursor?.toString(),
      zoom: zoom && { start: String(zoom.start), end: String(zoom.end) },
    },
  };
  return JSON.stringify(file, undefined, indent);
}
