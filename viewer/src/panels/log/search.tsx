import type { ReactNode } from "react";

/** More would slow the page down in a huge message. */
const MOST_MARKS = 2000;

/** Splits at spaces, other than those between double quotes. */
export function wordsOf(search: string): string[] {
  const found = [...search.matchAll(/"([^"]*)"?|\S+/g)].map(([word, phrase]) => phrase ?? word);
  return [...new Set(found.filter(Boolean))];
}

/** Finds any of the words. Left out if there are none. */
export function patternOf(words: string[]): RegExp | undefined {
  if (words.length === 0) return undefined;
  const longestFirst = [...words].sort((a, b) => b.length - a.length);
  const escaped = longestFirst.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return new RegExp(escaped.join("|"), "giu");
}

/** `text`, or its later part if the first match would else lie beyond `columns` characters. */
export function revealMatch(text: string, pattern: RegExp | undefined, columns: number): string {
  const [match] = pattern ? text.matchAll(pattern) : [];
  if (!match || match.index + match[0].length <= columns) return text;
  const start = match.index - Math.floor(columns / 3);
  return start > 0 ? `…${text.slice(start)}` : text;
}

export function Marked({ text, pattern }: { text: string; pattern: RegExp | undefined }) {
  const parts: ReactNode[] = [];
  let end = 0;
  for (const { 0: word, index } of pattern ? text.matchAll(pattern) : []) {
    parts.push(text.slice(end, index), <mark key={index}>{word}</mark>);
    end = index + word.length;
    if (parts.length >= 2 * MOST_MARKS) break;
  }
  return [...parts, text.slice(end)];
}

/** Drops the codes that colour text in a terminal, which ROS nodes like to log. */
export function withoutColorCodes(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: each code starts with an escape.
  return text.replace(/\x1b\[[\d;]*m/g, "");
}
