import type { Field, FieldPath, Topic } from "../../api/types";
import { isOutsideLists, measuredLeaves } from "../../state/fields";

const COLUMNS_SELECTED = 6;

/** The words that DuckDB does not take as a column's name without quotes. */
const KEYWORDS = new Set(
  `all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case
  cast check collate collation column columns concurrently constraint create cross default deferrable
  desc describe distinct do else end except false fetch for foreign freeze from full generated glob
  grant group having ilike in initially inner intersect into is isnull join lambda lateral leading
  left like limit map natural not notnull null offset on only or order outer overlaps pivot
  pivot_longer pivot_wider placing positional primary qualify references returning right select semi
  show similar some struct summarize symmetric table tablesample then to trailing true try_cast union
  unique unpack unpivot using variadic verbose when where window with`.split(/\s+/),
);

function quote(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

function identifier(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !KEYWORDS.has(name.toLowerCase()) ? name : quote(name);
}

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
