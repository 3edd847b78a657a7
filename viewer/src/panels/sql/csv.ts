import type { SqlResult, Value } from "../../api/types";

/** A spreadsheet runs a cell that starts like this as a formula, even in quotes. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

function text(content: string): string {
  return `"${FORMULA.test(content) ? "'" : ""}${content.replaceAll('"', '""')}"`;
}

/** JSON in which 64-bit integers are still numbers. */
function json(value: Value): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(json).join(",")}]`;
  const members = Object.entries(value).map(([name, item]) => `${json(name)}:${json(item)}`);
  return `{${members.join(",")}}`;
}

function cell(value: Value, type: string): string {
  if (value === null) return "";
  if (typeof value === "object") return text(json(value));
  // A number that is not finite travels as a string.
  const isText = typeof value === "string" && type !== "double" && type !== "float";
  return isText ? text(value) : String(value);
}

/** With a byte order mark, without which Excel does not read UTF-8. */
export function toCsv({ columns, rows }: SqlResult): string {
  const lines = [
    columns.map(({ name }) => text(name)),
    ...rows.map((row) => columns.map(({ name, type }) => cell(row[name] ?? null, type))),
  ];
  return `\uFEFF${lines.map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}
