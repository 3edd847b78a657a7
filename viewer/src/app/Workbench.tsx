import { useMemo } from "react";
import type { Recording, ServerState } from "../api/types";
import { MessagePanel } from "../panels/message/MessagePanel";
import { PlotPanel } from "../panels/plot/PlotPanel";
import { SqlPanel } from "../panels/sql/SqlPanel";
import { TimeBar } from "../panels/time/TimeBar";
import { TopicsPanel } from "../panels/topics/TopicsPanel";
import { resolveTime } from "../state/timeView";
import { useFields } from "../state/useFields";
import { useSuggestedSeries } from "../state/useSuggestedSeries";
import type { Dispatch, Workspace } from "../state/workspace";
import { FailureBoundary } from "../ui/FailureBoundary";

interface Props {
  state: ServerState;
  recording: Recording;
  workspace: Workspace;
  dispatch: Dispatch;
}

/** The panels of one recording, and what they share. */
export function Workbench({ state, recording, workspace, dispatch }: Props) {
  const { timelines } = recording;
  const view = useMemo(() => resolveTime(workspace.time, timelines), [workspace.time, timelines]);
  const topic = recording.topics.find(({ name }) => name === workspace.selectedTopic);
  const fields = useFields(recording.id, topic);
  const following = state.sources.some((source) => source.state === "following");
  useSuggestedSeries(recording, workspace.seriesOrigin, dispatch);

  return (
    <main className="workbench">
      <FailureBoundary>
        <TopicsPanel
          recording={recording}
          problems={state.problems}
          workspace={workspace}
          dispatch={dispatch}
        />
      </FailureBoundary>
      <FailureBoundary>
        <PlotPanel
          recording={recording}
          series={workspace.series}
          view={view}
          following={following}
          dispatch={dispatch}
        />
      </FailureBoundary>
      <FailureBoundary>
        <MessagePanel recording={recording.id} topic={topic} fields={fields} view={view} />
      </FailureBoundary>
      {view && <TimeBar timelines={timelines} view={view} dispatch={dispatch} />}
      <FailureBoundary>
        <SqlPanel topic={topic} fields={fields} workspace={workspace} dispatch={dispatch} />
      </FailureBoundary>
    </main>
  );
}
