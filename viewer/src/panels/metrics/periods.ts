export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** The server's units, by symbol and by name. Those of the calendar have their shortest length. */
const UNITS: [string, string, number][] = [
  ["ms", "millisecond", 1],
  ["s", "second", SECOND_MS],
  ["m", "minute", MINUTE_MS],
  ["min", "minute", MINUTE_MS],
  ["h", "hour", HOUR_MS],
  ["d", "day", DAY_MS],
  ["w", "week", 7 * DAY_MS],
  ["mo", "month", 28 * DAY_MS],
  ["q", "quarter", 90 * DAY_MS],
  ["y", "year", 365 * DAY_MS],
];

/** The counted units of a period such as `1h30m`, `week` or `PT5M`, less any under a millisecond. */
function partsOf(period: string): { count: number; name: string; ms: number }[] {
  const [, isoDate, isoTime = ""] = period.match(/^P([^T]*)(?:T(.*))?$/) ?? [];
  const plain = isoDate === undefined ? period : isoDate.replace("M", "mo") + isoTime;
  return [...plain.toLowerCase().matchAll(/([\d.]*)\s*([a-z]+)/g)].flatMap(([, digits, word]) => {
    const unit = UNITS.find(([symbol, name]) => [symbol, name, `${name}s`].includes(word ?? ""));
    return unit ? [{ count: Number(digits || 1), name: unit[1], ms: unit[2] }] : [];
  });
}

function lengthMs(period: string): number {
  return partsOf(period).reduce((sum, { count, ms }) => sum + count * ms, 0);
}

/** Such as `hour` or `15 minutes`, to follow "last" or "per". */
export function periodName(period: string): string {
  const [part, ...more] = partsOf(period);
  if (!part || more.length > 0) return period;
  return part.count === 1 ? part.name : `${part.count} ${part.name}s`;
}

export const RANGES = ["10s", "1m", "5m", "15m", "1h", "6h", "24h", "7d", "30d", "90d", "1y"];

export interface Grain {
  period: string;
  ms: number;
}

const YEAR: Grain = { period: "1y", ms: lengthMs("1y") };

/** Finest first. */
export const GRAINS: Grain[] = "10ms 100ms 1s 5s 15s 1m 5m 15m 1h 6h 1d 1w 1mo 1q"
  .split(" ")
  .map((period) => ({ period, ms: lengthMs(period) }))
  .concat(YEAR);

const AUTOMATIC_POINTS = 120;
const MOST_POINTS = 2000;

/** Those that a view with this `smallest_time_grain` takes. */
export function allowedGrains(smallest: string | null): Grain[] {
  return GRAINS.filter(({ ms }) => ms >= lengthMs(smallest ?? ""));
}

/** The `wanted` grain, or the next one that the view takes and that a chart has room for. */
export function chooseGrain(spanMs: number, wanted: string | undefined, smallest: string | null) {
  // Many topics come only a few times a second, and would leave finer grains empty.
  const automatic = Math.max(spanMs / AUTOMATIC_POINTS, spanMs < 5 * SECOND_MS ? 0 : SECOND_MS);
  const least = wanted === undefined ? automatic : Math.max(lengthMs(wanted), spanMs / MOST_POINTS);
  return allowedGrains(smallest).find(({ ms }) => ms >= least) ?? YEAR;
}
