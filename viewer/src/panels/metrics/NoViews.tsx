import { Notice } from "../../ui/Notice";

const EXAMPLE = `table: /battery
timeseries: log_time
dimensions:
  - column: robot
measures:
  - name: mean_volts
    expression: avg(volts)`;

export function NoViews() {
  return (
    <div className="metrics-none">
      <Notice icon="bars" title="No metrics views yet">
        Save a file like this as <code>views/battery.yaml</code>, with a topic and fields of yours.
        Then add <code>--project views</code> to <code>tailrace view</code>.
      </Notice>
      <pre>{EXAMPLE}</pre>
    </div>
  );
}
