import { useEffect, useRef } from "react";
import { stringifyExact } from "../../api/json";
import { fetchLog, type LogRequest, type LogWindow } from "../../api/log";
import type { Subscription } from "../../api/Subscription";
import { useQuery } from "../../state/useQuery";

/** The last answer or failure, with the request that led to it. */
export interface Found {
  request: LogRequest;
  answer?: LogWindow;
  error?: string;
}

/**
 * As useQuery, which lets a running request finish. But a first search of millions of lines takes
 * seconds, so here another filter ends it, and the server stops.
 */
export function useSearch(request: LogRequest | undefined): Found | undefined {
  const running = useRef<{ subject: string; giveUp: () => void }>(undefined);

  async function load(asked: LogRequest, server: Subscription, previous: Found | undefined) {
    try {
      return await new Promise<Found | undefined>((resolve, reject) => {
        const giveUp = () => {
          server.forget();
          resolve(previous);
        };
        running.current = { subject: stringifyExact(asked.filter), giveUp };
        fetchLog(asked, server).then((answer) => resolve({ request: asked, answer }), reject);
      });
    } finally {
      running.current = undefined;
    }
  }

  const subject = request && stringifyExact(request.filter);
  useEffect(() => {
    if (running.current?.subject !== subject) running.current?.giveUp();
  }, [subject]);

  const outcome = useQuery<LogRequest, Found | undefined>(request, load);
  return outcome?.error === undefined
    ? outcome?.answer
    : { request: outcome.request, error: outcome.error };
}
