import type { MetricsField } from "../../api/metrics";
import { percent } from "../../ui/format";
import { ErrorText } from "../../ui/Notice";
import { Change } from "./Change";
import { filterOn, hasFilter } from "./filters";
import { labelOf, valueLabel } from "./labels";
import type { Ranking } from "./loadDashboard";
import { formatMeasure, numberOf } from "./measureFormat";
import type { Filter } from "./settings";

interface Props {
  ranking: Ranking;
  measure: MetricsField;
  compare: boolean;
  filters: Filter[];
  onToggle: (filter: Filter) => void;
}

export function TopValues({ ranking, measure, compare, filters, onToggle }: Props) {
  const { dimension, rows, hasMore, error } = ranking;
  const sizes = rows.map((row) => Math.abs(numberOf(row[measure.name]) ?? 0));
  const greatest = Math.max(...sizes) || 1;
  return (
    <div className="metrics-top">
      <header>
        <h3 className="clipped" title={dimension.description ?? undefined}>
          {labelOf(dimension)}
        </h3>
        <p className="clipped">{`${hasMore ? `Top ${rows.length} by ` : ""}${labelOf(measure)}`}</p>
      </header>
      {error !== undefined && <ErrorText>{error}</ErrorText>}
      {error === undefined && rows.length === 0 && <p className="soft">No values</p>}
      <ul aria-label={labelOf(dimension)}>
        {rows.map((row, index) => {
          const filter = filterOn(dimension.name, row[dimension.name] ?? null);
          const label = valueLabel(filter.value);
          return (
            <li key={JSON.stringify(filter.value)}>
              <button
                type="button"
                aria-pressed={hasFilter(filters, filter)}
                title={label}
                onClick={() => onToggle(filter)}
              >
                <span className="bar" style={{ width: percent((sizes[index] ?? 0) / greatest) }} />
                <span className="clipped spacer">{label}</span>{" "}
                <span>{formatMeasure(measure, row[measure.name])}</span>{" "}
                {compare && <Change measure={measure} row={row} />}
              </button>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
