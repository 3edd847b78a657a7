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

/** Such as `512 B` or `1.50 MiB`. */
export function formatBytes(bytes: number): string {
  const units = ["KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length, Math.floor(Math.log2(bytes) / 10));
  if (power < 1) return `${bytes} B`;
  const size = bytes / 1024 ** power;
  return `${size.toFixed(size < 10 ? 2 : size < 100 ? 1 : 0)} ${units[power - 1]}`;
}

/** A fraction as a length in CSS. */
export function percent(fraction: number): string {
  return `${fraction * 100}%`;
}
