import type { Field, Topic } from "../../api/types";
import { identifier, quote } from "./names";

const MOST_OFFERED = 8;

export interface Completion {
  /** What replaces the text from `from` to `to`. */
  text: string;
  detail: string;
  from: number;
  to: number;
}

/** Comments, strings, and names that are quoted or bare. The last may be unfinished. */
const TOKEN = /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"(?:[^"]|"")*"?|[\p{L}\p{N}_]+|\S/gu;

const isName = (token: string) => /^["\p{L}_]/u.test(token);
const unquote = (token: string) => token.replace(/^"|"$/g, "").replaceAll('""', '"').toLowerCase();

/** The topics that a query names. */
export function topicsIn(sql: string, topics: Topic[]): Topic[] {
  const names = new Set(sql.match(TOKEN)?.map(unquote));
  return topics.filter(({ name }) => names.has(name.toLowerCase()));
}

/** The members at the end of `path`. Its first name may be a table's alias. */
function membersAt(columns: Field[], path: string[]): Field[] {
  const named = (fields: Field[], name: string) =>
    fields.filter((field) => field.name.toLowerCase() === name);
  const aliased = path[0] !== undefined && named(columns, path[0]).length === 0;
  return path
    .slice(aliased ? 1 : 0)
    .reduce(
      (fields, name) =>
        named(fields, name).flatMap((field) => (field.kind === "struct" ? field.children : [])),
      columns,
    );
}

/** Topics after FROM or JOIN, and elsewhere the `columns` and their members, for the name at `caret`. */
export function complete(
  sql: string,
  caret: number,
  topics: Topic[],
  columns: Field[],
): Completion[] {
  const tokens: string[] = sql.slice(0, caret).match(TOKEN) ?? [];
  const last = tokens.at(-1) ?? "";
  const touches = sql.endsWith(last, caret);
  if (touches && /^('|--|\/\*)/.test(last)) return [];
  const typed = touches && isName(last) ? (tokens.pop() ?? "") : "";
  const wanted = unquote(typed);
  const from = caret - typed.length;
  // The rest of the name under the caret goes too, with its closing quote.
  const rest = typed.startsWith('"') ? /^[^"\s]*"/ : /^[\p{L}\p{N}_]*/u;
  const to = caret + (sql.slice(caret).match(rest)?.[0].length ?? 0);

  let offers: [text: string, detail: string][];
  if (/^(from|join)$/i.test(tokens.at(-1) ?? "")) {
    offers = topics
      .filter(({ name }) => name.toLowerCase().includes(wanted))
      .map(({ name, schema }) => [quote(name), schema]);
  } else {
    const path: string[] = [];
    while (tokens.pop() === ".") path.unshift(unquote(tokens.pop() ?? ""));
    if (!path.every((name) => /^\D/.test(name)) || (typed === "" && path.length === 0)) return [];
    offers = membersAt(columns, path)
      .filter(({ name }) => name.toLowerCase().startsWith(wanted))
      .map(({ name, type }) => [identifier(name), type]);
  }
  // Enter after a whole name is a new line.
  if (offers.some(([text]) => text === typed)) return [];
  return [...new Map(offers)]
    .slice(0, MOST_OFFERED)
    .map(([text, detail]) => ({ text, detail, from, to }));
}
