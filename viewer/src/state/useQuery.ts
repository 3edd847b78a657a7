import { useEffect, useEffectEvent, useRef, useState } from "react";
import { describeError, GoneError } from "../api/asker";
import { stringifyExact } from "../api/json";
import { Subscription } from "../api/Subscription";
import { Pacer, SLOW_REFRESH_MS } from "./pacing";

/** An answer or a failure, with the request that led to it, which may no longer be current. */
export interface Outcome<Request, Answer> {
  request: Request;
  answer?: Answer;
  error?: string;
  /** Whether the failure is that the data was collected. */
  gone?: boolean;
}

/** It runs again after each push, and `server` then gives at once what has not changed. */
type Loader<Request, Answer> = (
  request: Request,
  server: Subscription,
  previous: Answer | undefined,
) => Promise<Answer>;

export interface QueryOptions {
  /** Takes pushes only every SLOW_REFRESH_MS. A new request is still loaded at once. */
  slow?: boolean;
  /** A new one asks afresh, for answers that can change without the server's noticing. */
  edition?: string;
}

/** A subscription, and the pace of the runs that use it. */
function startRuns(slow: boolean, onPush: () => void) {
  const server = new Subscription(onPush);
  let resting = false;
  const pacer = new Pacer(() => {
    if (!slow) return server.takeNext();
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      server.takeNext();
    }, SLOW_REFRESH_MS);
  });
  return { server, pacer, edition: undefined as string | undefined };
}

/**
 * Loads `request` whenever its content changes, or the server pushes a new answer to something that
 * `load` asked for. It gives the last outcome meanwhile, also while the server is away.
 */
export function useQuery<Request, Answer>(
  request: Request | undefined,
  load: Loader<Request, Answer>,
  { slow = false, edition }: QueryOptions = {},
): Outcome<Request, Answer> | undefined {
  const [outcome, setOutcome] = useState<Outcome<Request, Answer>>();
  const previous = useRef<Answer>(undefined);
  const runs = useRef<ReturnType<typeof startRuns>>(undefined);

  const submit = useEffectEvent(() => {
    const own = runs.current;
    own?.pacer.submit(async () => {
      if (own.edition !== edition) own.server.forget();
      own.edition = edition;
      if (request === undefined) return own.server.forget();
      try {
        previous.current = await load(request, own.server, previous.current);
        setOutcome({ request, answer: previous.current });
      } catch (error) {
        if (own.server.signal.aborted) return;
        setOutcome({ request, error: describeError(error), gone: error instanceof GoneError });
      } finally {
        own.server.endRun();
      }
    });
  });

  useEffect(() => {
    const own = startRuns(slow, () => submit());
    runs.current = own;
    return () => own.server.close();
  }, [slow]);
  const content = stringifyExact([request, edition, slow]);
  useEffect(() => {
    if (content) submit();
  }, [content]);

  return outcome;
}
