import { formatReading } from "./format";

/** One value of an array whose type has this numpy name. */
export function formatElement(value: number | bigint, type: string): string {
  if (type === "bool") return String(value !== 0);
  return typeof value === "bigint" ? String(value) : formatReading(value);
}
