import { useCallback, useState } from "react";
import { type Action, applyAction, EMPTY_WORKSPACE, type Workspace } from "./workspace";

/** Each recording's workspace, by the recording's id. */
export function useWorkspaces() {
  const [workspaces, setWorkspaces] = useState<ReadonlyMap<string, Workspace>>(new Map());
  const dispatchTo = useCallback(
    (recording: string, action: Action) =>
      setWorkspaces((all) =>
        new Map(all).set(recording, applyAction(all.get(recording) ?? EMPTY_WORKSPACE, action)),
      ),
    [],
  );
  const workspaceOf = (recording: string) => workspaces.get(recording) ?? EMPTY_WORKSPACE;
  return { workspaceOf, dispatchTo };
}
