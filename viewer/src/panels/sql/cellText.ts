import type { Value } from "../../api/types";
import { truncate } from "../../ui/format";

const CELL_LENGTH = 300;

function* pieces(value: Value): Generator<string> {
  if (typeof value === "string") {
    yield JSON.stringify(value.slice(0, CELL_LENGTH));
  } else if (typeof value !== "object" || value === null) {
    yield String(value);
  } else {
    const isList = Array.isArray(value);
    let separator = "";
    yield isList ? "[" : "{";
    for (const [key, item] of isList ? value.entries() : Object.entries(value)) {
      yield isList ? separator : `${separator}${key}: `;
      yield* pieces(item);
      separator = ", ";
    }
    yield isList ? "]" : "}";
  }
}

/** A value as one bounded line. The cost does not grow with a long list or blob. */
export function cellText(value: Value): string {
  if (typeof value === "string") return truncate(value, CELL_LENGTH);
  let text = "";
  for (const piece of pieces(value)) {
    text += piece;
    if (text.length > CELL_LENGTH) break;
  }
  return truncate(text, CELL_LENGTH);
}
