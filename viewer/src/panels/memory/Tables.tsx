import { type ReactNode, useState } from "react";
import type { CacheUse, Stats } from "../../api/stats";
import type { Source, Topic } from "../../api/types";
import { formatBytes, formatCount } from "../../ui/format";

const TOPICS_PER_PAGE = 12;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

interface TableProps {
  /** The first names the table. */
  columns: string[];
  rows: [name: string, ...cells: string[]][];
  children?: ReactNode;
}

function Table({ columns, rows, children }: TableProps) {
  return (
    <div>
      <table className="memory-table" aria-label={columns[0]}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells]) => (
            <tr key={name}>
              <th scope="row" className="clipped" title={name}>
                {name}
              </th>
              {cells.map((cell, index) => (
                <td key={columns[index + 1]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {children}
    </div>
  );
}

/** The largest first. */
export function TopicTable({ topics }: { topics: Topic[] }) {
  const [limit, setLimit] = useState(TOPICS_PER_PAGE);
  const largest = topics.toSorted((a, b) => b.bytes - a.bytes).slice(0, limit);
  return (
    <Table
      columns={["Topic", "Messages", "Size"]}
      rows={largest.map(({ name, count, bytes }) => [name, formatCount(count), formatBytes(bytes)])}
    >
      {topics.length > limit && (
        <button type="button" className="link" onClick={() => setLimit(limit * 4)}>
          Show more ({formatCount(topics.length - limit)} left)
        </button>
      )}
    </Table>
  );
}

function cacheCells({ entries, bytes, hits, misses, evictions }: CacheUse): string[] {
  const rate = hits + misses > 0 ? `${Math.round((100 * hits) / (hits + misses))}%` : "–";
  return [
    formatCount(entries),
    formatBytes(bytes),
    rate,
    formatCount(sum(Object.values(evictions))),
  ];
}

export function CacheTable({ stats }: { stats: Stats }) {
  const caches = [...Object.entries(stats.resolvers), ["All caches", stats.cache] as const];
  return (
    <Table
      columns={["Cache", "Entries", "Size", "Hits", "Evicted"]}
      rows={caches.map(([name, cache]) => [name, ...cacheCells(cache)])}
    />
  );
}

export function DropTable({ stats, sources }: { stats: Stats; sources: Source[] }) {
  const counts = {
    "Rows collected": stats.collected_rows,
    "Rows dropped on request": stats.dropped_rows,
    "Messages dropped by senders": sum(sources.map(({ dropped }) => dropped ?? 0)),
    "Events missed by subscribers": sum(stats.subscribers.map((one) => one.missed_events)),
  };
  return (
    <Table
      columns={["Drops", "Count"]}
      rows={Object.entries(counts).map(([name, count]) => [name, formatCount(count)])}
    />
  );
}
