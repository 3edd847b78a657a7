import { useCallback, useState } from "react";
import { applyAction, type Dispatch, EMPTY_WORKSPACE, type Workspace } from "./workspace";

/** One recording's workspace. Those of other recordings are kept for when they are shown again. */
export function useWorkspace(recording: string): [Workspace, Dispatch] {
  const [workspaces, setWorkspaces] = useState<ReadonlyMap<string, Workspace>>(new Map());
  const dispatch = useCallback<Dispatch>(
    (action) =>
      setWorkspaces((all) =>
        new Map(all).set(recording, applyAction(all.get(recording) ?? EMPTY_WORKSPACE, action)),
      ),
    [recording],
  );
  return [workspaces.get(recording) ?? EMPTY_WORKSPACE, dispatch];
}
