import { type Series, seriesId } from "../../state/series";
import type { Band } from "./scene";

/** The palette's last colour. The others are for states that mean something. */
export const GREY = 7;

export const MANY_STATES = "many values";

/** For each series, the first states that it showed. They keep their colours at any zoom. */
const firstSeen = new Map<string, string[]>();

function hashOf(text: string): number {
  return [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65_521, 0);
}

/** An index into the palette. A series' first seven states all differ. */
export function colorOf(state: string, series: Series): number {
  if (state === "false" || state === "") return GREY;
  const known = firstSeen.get(seriesId(series)) ?? [];
  firstSeen.set(seriesId(series), known);
  if (known.length < GREY && !known.includes(state)) known.push(state);
  const place = known.indexOf(state);
  return (series.color + (place < 0 ? hashOf(state) : place)) % GREY;
}

/** On one line, and never blank. */
export function nameOf(state: string): string {
  return state.trim() === "" ? JSON.stringify(state) : state.replace(/\s+/g, " ");
}

export function labelOf({ states }: Band): string {
  return states.length > 0 ? states.map(nameOf).join(" / ") : MANY_STATES;
}
