import type { MetricsField, MetricsRow } from "../../api/metrics";
import { Change } from "./Change";
import { labelOf } from "./labels";
import { formatMeasure } from "./measureFormat";

interface Props {
  measures: MetricsField[];
  totals: MetricsRow;
  chosen: string;
  compare: boolean;
  onChoose: (measure: string) => void;
}

export function Totals({ measures, totals, chosen, compare, onChoose }: Props) {
  return (
    <fieldset className="metrics-totals" aria-label="Totals">
      {measures.map((measure) => {
        const { name, description } = measure;
        const previous = totals[`${name}_previous`] ?? null;
        return (
          <button
            key={name}
            type="button"
            aria-pressed={name === chosen}
            title={[description ?? labelOf(measure), totals[name]].join("\n").trim()}
            onClick={() => onChoose(name)}
          >
            <span className="soft clipped">{labelOf(measure)}</span>
            <strong className="clipped">{formatMeasure(measure, totals[name])}</strong>
            {compare && (
              <small className="soft">
                {previous === null ? (
                  "Nothing before"
                ) : (
                  <>
                    <Change measure={measure} row={totals} /> from{" "}
                    {formatMeasure(measure, previous)}
                  </>
                )}
              </small>
            )}
          </button>
        );
      })}
    </fieldset>
  );
}
