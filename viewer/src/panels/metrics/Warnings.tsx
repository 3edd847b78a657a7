import type { MetricsAnswer, MetricsView } from "../../api/metrics";
import { Icon } from "../../ui/Icon";
import { formatWarning } from "./measureFormat";

export function Warnings({ view, answers }: { view: MetricsView; answers: MetricsAnswer[] }) {
  const warnings = new Set([
    ...view.warnings,
    ...answers.flatMap((answer) => answer.warnings),
    ...view.measures.flatMap((measure) => formatWarning(measure) ?? []),
  ]);
  if (answers.some(({ collected }) => collected)) {
    warnings.add("Some rows of this range were collected, and are not counted.");
  }
  if (warnings.size === 0) return null;
  return (
    <ul className="metrics-warnings" aria-label="Warnings">
      {[...warnings].map((warning) => (
        <li key={warning}>
          <Icon name="warning" />
          {warning}
        </li>
      ))}
    </ul>
  );
}
