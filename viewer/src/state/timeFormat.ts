import type { Time, Timeline } from "../api/types";

const SECOND = 1_000_000_000n;

/** The time that is shown as zero: a date means little on an axis, so timestamps count from the start. */
export function originOf(timeline: Timeline): Time {
  return timeline.kind === "timestamp" ? timeline.start : 0n;
}

/** Such as `1:02.500`, `3:01:02` or `2d 03:01:02`. */
function formatClock(nanoseconds: Time, decimals: number): string {
  if (nanoseconds < 0n) return `−${formatClock(-nanoseconds, decimals)}`;
  const pad = (part: bigint, width = 2) => String(part).padStart(width, "0");
  const total = nanoseconds / SECOND;
  const [days, hours, minutes] = [total / 86_400n, (total / 3600n) % 24n, (total / 60n) % 60n];
  const fraction = decimals ? `.${pad(nanoseconds % SECOND, 9).slice(0, decimals)}` : "";
  const seconds = pad(total % 60n) + fraction;
  if (days) return `${days}d ${pad(hours)}:${pad(minutes)}:${seconds}`;
  return hours ? `${hours}:${pad(minutes)}:${seconds}` : `${minutes}:${seconds}`;
}

/** A time as axes show it. */
export function formatPosition(time: Time, timeline: Timeline, decimals = 3): string {
  if (timeline.kind === "sequence") return `#${time}`;
  return formatClock(time - originOf(timeline), decimals);
}

/** A timestamp in UTC, as SQL shows it. */
export function formatDate(time: Time): string {
  const floored = time - (((time % SECOND) + SECOND) % SECOND);
  const date = new Date(Number(floored / SECOND) * 1000).toISOString();
  const micros = String((time - floored) / 1000n).padStart(6, "0");
  return `${date.slice(0, 10)} ${date.slice(11, 19)}.${micros} UTC`;
}
