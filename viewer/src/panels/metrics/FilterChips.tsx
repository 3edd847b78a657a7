import type { MetricsField } from "../../api/metrics";
import { Icon } from "../../ui/Icon";
import { toggleFilter } from "./filters";
import { labelOf, valueLabel } from "./labels";
import type { Filter } from "./settings";

interface Props {
  dimensions: MetricsField[];
  filters: Filter[];
  onChange: (filters: Filter[]) => void;
}

export function FilterChips({ dimensions, filters, onChange }: Props) {
  return (
    <>
      {filters.map((filter) => {
        const dimension = dimensions.find(({ name }) => name === filter.dimension);
        const label = dimension ? labelOf(dimension) : filter.dimension;
        return (
          <button
            key={JSON.stringify(filter)}
            type="button"
            className="metrics-chip"
            aria-label={`Remove the filter ${label}: ${valueLabel(filter.value)}`}
            onClick={() => onChange(toggleFilter(filters, filter))}
          >
            <span className="clipped">
              {label} <strong>{valueLabel(filter.value)}</strong>
            </span>
            <Icon name="close" />
          </button>
        );
      })}
      {filters.length > 1 && (
        <button type="button" className="button quiet" onClick={() => onChange([])}>
          Clear filters
        </button>
      )}
    </>
  );
}
