import { useEffect, useRef, useState } from "react";
import { askingOnce, describeError } from "../../api/asker";
import { runSql } from "../../api/client";
import type { SqlResult } from "../../api/types";

export type SqlRun =
  | { status: "idle" | "running" }
  | { status: "done"; result: SqlResult; milliseconds: number }
  | { status: "failed"; error: string };

/** Runs one query at a time, when asked to. */
export function useSqlRun() {
  const [run, setRun] = useState<SqlRun>({ status: "idle" });
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  async function start(sql: string) {
    if (running.current) return;
    running.current = new AbortController();
    const { signal } = running.current;
    const began = performance.now();
    setRun({ status: "running" });
    try {
      const result = await runSql(sql, askingOnce(signal));
      setRun({ status: "done", result, milliseconds: performance.now() - began });
    } catch (error) {
      setRun(
        signal.aborted ? { status: "idle" } : { status: "failed", error: describeError(error) },
      );
    } finally {
      running.current = undefined;
    }
  }

  return { run, start, cancel: () => running.current?.abort() };
}
