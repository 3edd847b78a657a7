import { format } from "d3-format";
import type { Cell, MetricsField } from "../../api/metrics";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "./periods";

type Format = (value: number) => string;

const whole = format(",.0f");
const fourDigits = format(",.4~r");
const scientific = format(".3~e");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

function humanize(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return scientific(value);
  if (size >= 1e6) return compact.format(value).replace("-", "−");
  return size >= 1000 ? whole(value) : fourDigits(value);
}

function currency(symbol: string): Format {
  const cents = format(",.2f");
  return (value) => {
    const size = Math.abs(value);
    return `${value < 0 ? "−" : ""}${symbol}${size < 1e6 ? cents(size) : humanize(size)}`;
  };
}

const INTERVALS = Object.entries({ d: DAY_MS, h: HOUR_MS, min: MINUTE_MS, s: SECOND_MS });

export function formatInterval(ms: number): string {
  const [unit, length] = INTERVALS.find(([, each]) => Math.abs(ms) >= each) ?? ["ms", 1];
  return `${format(",.3~r")(ms / length)} ${unit}`;
}

const PRESETS = new Map<string, Format>([
  ["humanize", humanize],
  ["none", String],
  ["currency_usd", currency("$")],
  ["currency_eur", currency("€")],
  ["percentage", format(",.2~%")],
  ["interval_ms", formatInterval],
]);

/** The format that a measure names, or nothing if there is no such format. */
function namedFormat({ format_d3, format_preset }: MetricsField): Format | undefined {
  if (format_d3 === null) return PRESETS.get(format_preset ?? "humanize");
  try {
    return format(format_d3);
  } catch {
    return undefined;
  }
}

/** Why a measure is not shown in the format that it names, if so. */
export function formatWarning(measure: MetricsField): string | undefined {
  if (namedFormat(measure)) return undefined;
  const { name, format_d3, format_preset } = measure;
  return format_d3 === null
    ? `${name}: format_preset "${format_preset}" is not one of ${[...PRESETS.keys()].join(", ")}`
    : `${name}: format_d3 "${format_d3}" is not a d3 format, such as ",.2f"`;
}

export function formatMeasure(measure: MetricsField, value: Cell | undefined): string {
  if (value === null || value === undefined) return "–";
  const formatNumber = namedFormat(measure) ?? humanize;
  const number = numberOf(value);
  return number === null || formatNumber === String ? String(value) : formatNumber(number);
}

export function numberOf(value: Cell | undefined): number | null {
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : null;
}
