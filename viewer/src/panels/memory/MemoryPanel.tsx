import "./memory.css";
import { fetchStats } from "../../api/stats";
import type { PanelProps } from "../../state/panelKind";
import { useQuery } from "../../state/useQuery";
import { formatBytes } from "../../ui/format";
import { ErrorText } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Budget, usedBytes } from "./Budget";
import { CacheTable, DropTable, TopicTable } from "./Tables";

export function MemoryPanel({ server, recording }: PanelProps<object>) {
  const outcome = useQuery("stats", (_, asker) => fetchStats(asker));
  const stats = outcome?.answer;

  const tools = (
    <p className="spacer memory-total">
      {stats && (
        <>
          <strong>{formatBytes(usedBytes(stats.memory))}</strong> of{" "}
          {formatBytes(stats.memory.limit)}
        </>
      )}
    </p>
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
