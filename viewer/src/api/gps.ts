// The routes for GPS tracks, which docs/views.md describes.

import { type Asker, readJson } from "./asker";
import { type PackedArray, readBundle } from "./bundle";
import { readTime } from "./json";
import type { Time } from "./types";

/** In degrees, on WGS 84. */
export interface Place {
  latitude: number;
  longitude: number;
}

/** Within `radius` metres of a place, the line may stray by `tolerance` metres. */
export interface Focus extends Place {
  radius: number;
  tolerance: number;
}

interface Source {
  recording: string;
  topics: string[];
  timeline: string;
}

interface TrackFacts {
  /** How many the points stand for. */
  fixes: number;
  static: boolean;
  /** How many metres the line may be off in the focus. */
  error: number;
  /** Where fixes were collected. */
  gone: { start: string; end: string } | null;
}

interface TrackArrays {
  times: BigInt64Array;
  latitudes: Float64Array;
  longitudes: Float64Array;
  /** 1 where no line leads to the point. */
  breaks: Uint8Array;
}

export interface Track extends TrackFacts, TrackArrays {}

export interface Fix {
  /** Null if it is static. */
  time: Time | null;
  /** Null if the receiver had no fix. */
  place: Place | null;
  altitude: number | null;
  /** The radius, in metres, for 95%. */
  accuracy: number | null;
}

/** Stands in for a message that cannot be had. */
export interface LostFix {
  error: string;
  gone: boolean;
}

type WireTrack = TrackFacts & { [Name in keyof TrackArrays]: PackedArray<TrackArrays[Name]> };
type WireFix = { time: string | null } & Record<
  "latitude" | "longitude" | "altitude" | "accuracy",
  number | null
>;

/** One for each topic. */
export function fetchTracks(
  { focus, ...source }: Source & { focus: Focus | undefined },
  server: Asker,
): Promise<Track[]> {
  return server.ask("/api/gps/track", { ...source, ...focus }, (body) =>
    (readBundle(body) as { tracks: WireTrack[] }).tracks.map((wire) => ({
      ...wire,
      times: wire.times.values,
      latitudes: wire.latitudes.values,
      longitudes: wire.longitudes.values,
      breaks: wire.breaks.values,
    })),
  );
}

function readFix({ time, latitude, longitude, altitude, accuracy }: WireFix): Fix {
  const place = latitude === null || longitude === null ? null : { latitude, longitude };
  return { time: readTime(time), place, altitude, accuracy };
}

/** One for each topic, which is null where no message shows. */
export function fetchFixes(
  query: Source & { at: Time | undefined },
  server: Asker,
): Promise<(Fix | LostFix | null)[]> {
  return server.ask("/api/gps/fix", query, (body) =>
    readJson<{ fixes: (WireFix | LostFix | null)[] }>(body).fixes.map((wire) =>
      wire === null || "error" in wire ? wire : readFix(wire),
    ),
  );
}
