import { useEffect, useState } from "react";
import { pollState } from "../api/client";
import type { ServerState } from "../api/types";
import { REFRESH_MS, sleep } from "./pacing";

const RETRY_MS = 1000;

export interface Server {
  /** The last state heard, which is kept while the server is unreachable. */
  state?: ServerState;
  unreachable: boolean;
}

/** A restarted server counts versions afresh, so they compare only within one connection. */
function scopeVersions(state: ServerState, connection: number): ServerState {
  const recordings = state.recordings.map((recording) => ({
    ...recording,
    topics: recording.topics.map((topic) => ({
      ...topic,
      version: `${connection}.${topic.version}`,
    })),
  }));
  return { ...state, recordings };
}

async function watch(report: (server: Server) => void, signal: AbortSignal): Promise<void> {
  let state: ServerState | undefined;
  let after: string | undefined;
  let connection = 0;
  while (!signal.aborted) {
    try {
      const heard = await pollState(after, signal);
      if (heard.version !== after) {
        after = heard.version;
        state = scopeVersions(heard, connection);
        report({ state, unreachable: false });
      }
      await sleep(REFRESH_MS);
    } catch {
      if (signal.aborted) return;
      after = undefined;
      connection += 1;
      report({ state, unreachable: true });
      await sleep(RETRY_MS);
    }
  }
}

/** Keeps up with the server through its long poll, and finds it again after a restart. */
export function useServer(): Server {
  const [server, setServer] = useState<Server>({ unreachable: false });
  useEffect(() => {
    const controller = new AbortController();
    void watch(setServer, controller.signal);
    return () => controller.abort();
  }, []);
  return server;
}
