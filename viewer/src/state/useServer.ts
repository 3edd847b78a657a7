import { useMemo, useSyncExternalStore } from "react";
import { fetchState } from "../api/client";
import { isUnreachable, onReachChange } from "../api/socket";
import type { ServerState } from "../api/types";
import { useQuery } from "./useQuery";

export interface Server {
  /** The last state heard, which is kept while the server is unreachable. */
  state?: ServerState;
  unreachable: boolean;
}

export function useServer(): Server {
  const unreachable = useSyncExternalStore(onReachChange, isUnreachable);
  const state = useQuery("state", (_, server) => fetchState(server))?.answer;
  return useMemo(() => ({ state, unreachable }), [state, unreachable]);
}
