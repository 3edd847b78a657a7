import type { Field, FieldPath, Topic } from "../../api/types";
import { isOutsideLists, measuredLeaves } from "../../state/fields";
import { identifier, quote } from "./names";

const COLUMNS_SELECTED = 6;

/** A member's column is named after its last part, so `a.x` beside `b.x` needs an alias. */
function column(path: readonly string[], all: (readonly string[])[]): string {
  const expression = path.map(identifier).join(".");
  const ambiguous = all.some((other) => other !== path && other.at(-1) === path.at(-1));
  return ambiguous && path.length > 1
    ? `${expression} AS ${identifier(path.join("_"))}`
    : expression;
}

/** A first query of a topic: its plotted fields, or else the first that it measures. */
export function starterQuery(
  topic: Topic | undefined,
  fields: Field[],
  plotted: FieldPath[],
): string {
  if (!topic) return "SHOW TABLES";
  const measured = measuredLeaves(fields).filter(({ field }) => field.kind !== "bytes");
  const paths = (plotted.length > 0 ? plotted : measured.map(({ path }) => path))
    .filter(isOutsideLists)
    .slice(0, COLUMNS_SELECTED);
  const columns = [
    ...(topic.static ? [] : ["log_time"]),
    ...paths.map((path) => column(path, paths)),
  ];
  const selection = paths.length > 0 ? columns.join(",\n       ") : "*";
  return `SELECT ${selection}\nFROM ${quote(topic.name)}\nLIMIT 100`;
}
