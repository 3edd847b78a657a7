import { type Asker, readJson } from "./asker";

/** In bytes. */
export interface MemoryUse {
  limit: number;
  live: number;
  index: number;
  loaded: number;
  answers: number;
  sql: number;
  queues: number;
  other: number;
}

export interface CacheUse {
  hits: number;
  misses: number;
  entries: number;
  bytes: number;
  /** By cause. */
  evictions: Record<string, number>;
}

export interface Stats {
  memory: MemoryUse;
  collected_rows: number;
  dropped_rows: number;
  /** By the cached function's name. */
  resolvers: Record<string, CacheUse>;
  /** The sum of `resolvers`. */
  cache: CacheUse;
  subscribers: { name: string; missed_events: number }[];
}

export function fetchStats(server: Asker): Promise<Stats> {
  return server.ask("/api/stats", undefined, readJson<Stats>);
}
