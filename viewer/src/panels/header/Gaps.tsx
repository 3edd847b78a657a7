import { useEffect, useState } from "react";
import type { CollectedSpan, Recording, ServerState, Source } from "../../api/types";
import { formatPosition } from "../../state/timeFormat";
import { countOf } from "../../ui/format";
import { Icon } from "../../ui/Icon";

const LAG_WORTH_TELLING_S = 3;

function Line({ children }: { children: string }) {
  return (
    <p className="gap-line" role="note">
      <Icon name="warning" />
      {children}
    </p>
  );
}

function Lag({ since, advice }: NonNullable<Source["lag"]>) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor(now / 1e3 - Number(since) / 1e9);
  return (
    seconds >= LAG_WORTH_TELLING_S && <Line>{`No new data for ${seconds} s: ${advice}.`}</Line>
  );
}

function Collected({ spans, recording }: { spans: CollectedSpan[]; recording: Recording }) {
  const timeline = recording.timelines[0];
  const ends = spans
    .filter((span) => span.recording === recording.id)
    .map(({ end }) => BigInt(end));
  const last = ends.toSorted((a, b) => Number(a - b)).at(-1);
  if (!timeline || last === undefined) return null;
  const until =
    last < timeline.start ? "before the start" : `up to ${formatPosition(last, timeline)}`;
  return (
    <Line>
      {`Rows of ${countOf(ends.length, "topic")} ${until} are no longer held: their file was deleted, or memory ran short.`}
    </Line>
  );
}

/** Says what the panels cannot show: rows that are gone, and rows that are yet to be written. */
export function Gaps({
  state,
  recording,
}: {
  state: ServerState;
  recording: Recording | undefined;
}) {
  const lag = state.sources.findLast((source) => source.lag)?.lag;
  return (
    <>
      {lag && <Lag {...lag} />}
      {recording && <Collected spans={state.collected} recording={recording} />}
    </>
  );
}
