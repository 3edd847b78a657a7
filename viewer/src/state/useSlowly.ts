import { useEffect, useEffectEvent, useState } from "react";
import { SLOW_REFRESH_MS } from "./pacing";

/** Follows `value` about once a second. A new `subject`, such as another topic, takes it at once. */
export function useSlowly<Value>(subject: string, value: Value): Value {
  const [held, setHeld] = useState({ subject, value });
  if (held.subject !== subject) setHeld({ subject, value });

  const catchUp = useEffectEvent(() => setHeld({ subject, value }));
  const outdated = held.value === value ? undefined : held;
  useEffect(() => {
    if (!outdated) return undefined;
    const timer = setTimeout(() => catchUp(), SLOW_REFRESH_MS);
    return () => clearTimeout(timer);
  }, [outdated]);

  return held.value;
}
