import type { Cell } from "../../api/metrics";

/** Of a view, a dimension or a measure. */
export function labelOf({ name, display_name }: { name: string; display_name: string | null }) {
  return display_name ?? name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}

/** Of a dimension's value. */
export function valueLabel(value: Cell): string {
  if (value === null) return "(null)";
  return value === "" ? "(empty)" : String(value);
}
