import type { MetricsView } from "../../api/metrics";
import { Picker } from "../../ui/Picker";
import { allowedGrains, periodName, RANGES } from "./periods";
import type { MetricsSettings } from "./settings";

interface Props {
  view: MetricsView;
  settings: MetricsSettings;
  onChange: (change: Partial<MetricsSettings>) => void;
}

export function TimeControls({ view, settings: { last, grain, compare }, onChange }: Props) {
  // A layout file may give any period.
  const ranges = last === undefined || RANGES.includes(last) ? RANGES : [...RANGES, last];
  return (
    <>
      <Picker
        label="Time range"
        value={last}
        none="All time"
        options={ranges.map((value) => ({ value, label: `Last ${periodName(value)}` }))}
        onChange={(period) => onChange({ last: period })}
      />
      <Picker
        label="Grain"
        value={grain}
        none="Auto grain"
        options={allowedGrains(view.smallest_time_grain).map(({ period }) => ({
          value: period,
          label: `Per ${periodName(period)}`,
        }))}
        onChange={(period) => onChange({ grain: period })}
      />
      <label
        className="metrics-compare"
        title={last === undefined ? "Choose a time range first" : "With the period before"}
      >
        <input
          type="checkbox"
          checked={compare && last !== undefined}
          disabled={last === undefined}
          onChange={(event) => onChange({ compare: event.target.checked })}
        />
        Compare
      </label>
    </>
  );
}
