import type { MetricsAnswer } from "../../api/metrics";
import { formatInterval } from "./measureFormat";

/** Speaks for all of a dashboard's answers, with the age of the oldest key. */
export function CacheStatus({ answers }: { answers: MetricsAnswer[] }) {
  const ages = answers.flatMap(({ cache }) => cache.key_age_seconds ?? []);
  if (ages.length === 0) {
    return (
      <span className="tag metrics-cache" title="This view's cache is off.">
        Not cached
      </span>
    );
  }
  const hits = answers.filter(({ cache }) => cache.hit).length;
  const allHit = hits === answers.length;
  const age = Math.floor(Math.max(...ages));
  return (
    <span
      className={`tag metrics-cache ${allHit ? "hit" : ""}`}
      title={`${hits} of ${answers.length} answers came from the cache. The key's age is how long before them the data was last checked for changes.`}
    >
      {allHit ? "Cache hit" : "Computed"} · key{" "}
      {age === 0 ? "fresh" : `${formatInterval(age * 1000)} old`}
    </span>
  );
}
