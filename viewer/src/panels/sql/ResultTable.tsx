import { memo, useState } from "react";
import type { SqlResult, Value } from "../../api/types";
import { formatCount } from "../../ui/format";
import { cellText } from "./cellText";

const ROWS_PER_PAGE = 200;

const isNumber = (value: Value | undefined) =>
  typeof value === "number" || typeof value === "bigint";

/** Memoised, since the rest of a live page renders ten times a second. */
export const ResultTable = memo(function ResultTable({ result }: { result: SqlResult }) {
  const [limit, setLimit] = useState(ROWS_PER_PAGE);
  const rows = result.rows.slice(0, limit);
  const columns = result.columns.map((column) => ({
    ...column,
    className: rows.some((row) => isNumber(row[column.name])) ? "numeric" : undefined,
  }));
  return (
    <>
      <table className="result-table">
        <thead>
          <tr>
            {columns.map(({ name, type, className }) => (
              <th key={name} scope="col" className={className} title={type}>
                {name} <small className="soft">{type}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a result's rows never move.
            <tr key={index}>
              {columns.map(({ name, className }) => {
                const value = row[name] ?? null;
                const text = cellText(value);
                return (
                  <td key={name} className={className} title={text}>
                    {value === null ? <span className="soft">NULL</span> : text}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {result.rows.length > limit && (
        <button
          type="button"
          className="link result-more"
          onClick={() => setLimit(limit + ROWS_PER_PAGE)}
        >
          Show more ({formatCount(result.rows.length - limit)} left)
        </button>
      )}
    </>
  );
});
