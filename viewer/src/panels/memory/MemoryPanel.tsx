import "./memory.css";
import { useState } from "react";
import { fetchStats } from "../../api/stats";
import type { PanelProps } from "../../state/panelKind";
import { useQuery, useSlowVersion } from "../../state/useQuery";
import { formatBytes } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { ErrorText } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Budget, usedBytes } from "./Budget";
import { CacheTable, DropTable, TopicTable } from "./Tables";

export function MemoryPanel({ server, recording, view }: PanelProps<object>) {
  const [refreshes, setRefreshes] = useState(0);
  // Caches change with the data, and with what the other panels ask for as time moves.
  const activity = [server.version, view?.cursor, view?.range.start, view?.range.end].join();
  const version = useSlowVersion("", activity);
  const outcome = useQuery({ version, refreshes }, (_, signal) => fetchStats(signal));
  const stats = outcome?.answer;

  const tools = (
    <>
      <p className="spacer memory-total">
        {stats && (
          <>
            <strong>{formatBytes(usedBytes(stats.memory))}</strong> of{" "}
            {formatBytes(stats.memory.limit)}
          </>
        )}
      </p>
      <IconButton icon="refresh" label="Refresh" onClick={() => setRefreshes(refreshes + 1)} />
    </>
  );
  return (
    <Panel className="memory" tools={tools}>
      {outcome?.error !== undefined && <ErrorText>{outcome.error}</ErrorText>}
      {stats && (
        <div className="memory-body">
          <Budget memory={stats.memory} />
          <div className="memory-tables">
            <TopicTable topics={recording.topics} />
            <CacheTable stats={stats} />
            <DropTable stats={stats} sources={server.sources} />
          </div>
        </div>
      )}
    </Panel>
  );
}
