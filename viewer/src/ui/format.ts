const grouped = new Intl.NumberFormat("en");

export function formatCount(count: number): string {
  return grouped.format(count);
}

/** Such as `1 row` or `2,048 rows`. */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A measurement to be read at a glance: integers in full, all else to seven digits. */
export function formatReading(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(7)));
}

export function truncate(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
