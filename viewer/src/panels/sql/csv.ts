import type { SqlResult, Value } from "../../api/types";

/** A spreadsheet runs a cell that starts like this as a formula, even in quotes. */
const FORMULA = /^\s*[=+\-@\uFF1D\uFF0B\uFF0D\uFF20]|^[\t\r]/;
const NEGATIVE_NUMBER = /^-[\d.]+$/;

function isFormula(content: string): boolean {
  return FORMULA.test(content) && !NEGATIVE_NUMBER.test(content);
}

/** JSON in which 64-bit integers are still numbers. */
function json(value: Value): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(json).join(",")}]`;
  const members = Object.entries(value).map(([name, item]) => `${json(name)}:${json(item)}`);
  return `{${members.join(",")}}`;
}

/** A number that is not finite travels as a string. */
function isText(value: Value | undefined, type: string): value is string {
  return typeof value === "string" && type !== "double" && type !== "float";
}

/** Whether `raw` would change the file. */
export function hasFormula({ columns, rows }: SqlResult): boolean {
  return columns.some(
    ({ name, type }) =>
      isFormula(name) || rows.some(({ [name]: value }) => isText(value, type) && isFormula(value)),
  );
}

/**
 * With a byte order mark, without which Excel does not read UTF-8. Unless `raw`, text that a
 * spreadsheet would run gets a ' before it.
 */
export function toCsv({ columns, rows }: SqlResult, { raw }: { raw: boolean }): string {
  function text(content: string): string {
    return `"${!raw && isFormula(content) ? "'" : ""}${content.replaceAll('"', '""')}"`;
  }
  function cell(value: Value, type: string): string {
    if (value === null) return "";
    if (typeof value === "object") return text(json(value));
    return isText(value, type) ? text(value) : String(value);
  }
  const lines = [
    columns.map(({ name }) => text(name)),
    ...rows.map((row) => columns.map(({ name, type }) => cell(row[name] ?? null, type))),
  ];
  return `\uFEFF${lines.map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}
