import { useEffect, useReducer } from "react";
import { useQuery } from "./useQuery";

/**
 * useQuery for answers of megabytes. React keeps a component's last render but one, and with it the
 * answer that was replaced, so this renders once more to let that go.
 */
export const useBulkQuery: typeof useQuery = (request, load, options) => {
  const outcome = useQuery(request, load, options);
  const [, renderAgain] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    if (outcome) renderAgain();
  }, [outcome]);
  return outcome;
};
