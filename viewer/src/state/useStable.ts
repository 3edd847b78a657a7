import { useMemo } from "react";
import { stringifyExact } from "../api/json";

/** Gives the same object for as long as the content of `value` is the same. */
export function useStable<Value>(value: Value): Value {
  const content = stringifyExact(value);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `content` stands for `value`.
  return useMemo(() => value, [content]);
}
