import type { Time } from "./types";

/** Writes JSON with each bigint as a decimal string, which is how the server takes times. */
export function stringifyExact(value: unknown): string {
  return JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? String(item) : item));
}

/** Reads JSON, keeping the digits of 64-bit integers in browsers that expose the source text. */
export function parseExact(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    if (typeof value !== "number" || Number.isSafeInteger(value)) return value;
    return context?.source && /^-?\d+$/.test(context.source) ? BigInt(context.source) : value;
  });
}

/** The time of a message, which has none if it is static. */
export function readTime(text: string | null): Time | null {
  return text === null ? null : BigInt(text);
}
