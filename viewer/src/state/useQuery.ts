import { useEffect, useEffectEvent, useRef, useState } from "react";
import { describeError, GoneError } from "../api/client";
import { stringifyExact } from "../api/json";
import { Pacer, SLOW_REFRESH_MS } from "./pacing";

/** An answer or a failure, with the request that led to it, which may no longer be current. */
export interface Outcome<Request, Answer> {
  request: Request;
  answer?: Answer;
  error?: string;
  /** Whether the failure is that the data was collected. */
  gone?: boolean;
}

/** `previous` is the last answer, so that a loader can keep the parts that still hold. */
type Loader<Request, Answer> = (
  request: Request,
  signal: AbortSignal,
  previous: Answer | undefined,
) => Promise<Answer>;

/**
 * Loads `request` whenever its content changes, and gives the last outcome meanwhile.
 * A request holds the versions of the topics that it reads, so new data makes it a new request.
 */
export function useQuery<Request, Answer>(
  request: Request | undefined,
  load: Loader<Request, Answer>,
): Outcome<Request, Answer> | undefined {
  const [outcome, setOutcome] = useState<Outcome<Request, Answer>>();
  const [pacer] = useState(() => new Pacer());
  const previous = useRef<Answer>(undefined);
  const running = useRef<AbortController>(undefined);

  const submit = useEffectEvent(() => {
    if (request === undefined) return;
    pacer.submit(async () => {
      running.current = new AbortController();
      try {
        previous.current = await load(request, running.current.signal, previous.current);
        setOutcome({ request, answer: previous.current });
      } catch (error) {
        setOutcome({ request, error: describeError(error), gone: error instanceof GoneError });
      }
    });
  });

  const content = request === undefined ? undefined : stringifyExact(request);
  useEffect(() => {
    if (content !== undefined) submit();
    return () => pacer.dropWaiting();
  }, [content, pacer]);
  useEffect(() => () => running.current?.abort(), []);

  return outcome;
}

/**
 * Follows `version` about once a second, for queries whose answer seldom changes with the data.
 * A new `subject`, such as another topic, takes its version at once.
 */
export function useSlowVersion<Version>(subject: string, version: Version): Version {
  const [held, setHeld] = useState({ subject, version });
  if (held.subject !== subject) setHeld({ subject, version });

  const catchUp = useEffectEvent(() => setHeld({ subject, version }));
  const outdated = held.version === version ? undefined : held;
  useEffect(() => {
    if (!outdated) return undefined;
    const timer = setTimeout(() => catchUp(), SLOW_REFRESH_MS);
    return () => clearTimeout(timer);
  }, [outdated]);

  return held.version;
}
