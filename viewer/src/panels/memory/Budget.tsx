import type { MemoryUse } from "../../api/stats";
import { formatBytes, percent } from "../../ui/format";
import { seriesColor } from "../../ui/theme";

const USES = [
  { key: "live", label: "Live rows", color: 0, meaning: "Rows with no file behind them" },
  { key: "index", label: "Index", color: 1, meaning: "What is known of the rows in files" },
  { key: "loaded", label: "Loaded rows", color: 2, meaning: "Rows that can be read again" },
  { key: "answers", label: "Cached answers", color: 3, meaning: "What the caches below hold" },
  { key: "sql", label: "SQL", color: 4, meaning: "Set aside for the running query" },
  { key: "queues", label: "Queues", color: 5, meaning: "Rows on their way into the store" },
  { key: "other", label: "Program", color: 7, meaning: "Code, stacks and the allocator's slack" },
] as const;

export function usedBytes(memory: MemoryUse): number {
  return USES.reduce((sum, { key }) => sum + memory[key], 0);
}

/** The limit as a bar, filled by each use. */
export function Budget({ memory }: { memory: MemoryUse }) {
  const whole = Math.max(memory.limit, usedBytes(memory));
  return (
    <>
      <div className="budget-bar" aria-hidden="true">
        {USES.filter(({ key }) => memory[key] > 0).map(({ key, color }) => (
          <div
            key={key}
            style={{ width: percent(memory[key] / whole), background: seriesColor(color) }}
          />
        ))}
      </div>
      <ul className="budget-uses" aria-label="Uses">
        {USES.map(({ key, label, color, meaning }) => (
          <li key={key} title={meaning}>
            <span className="dot" style={{ color: seriesColor(color) }} />
            <span className="soft">{label}</span> {formatBytes(memory[key])}
          </li>
        ))}
      </ul>
    </>
  );
}
