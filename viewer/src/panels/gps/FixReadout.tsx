import type { Fix, LostFix } from "../../api/gps";
import { seriesColor } from "../../ui/theme";
import { formatDistance } from "./camera";

/** Seven decimals are about a centimetre. */
function formatDegrees(degrees: number, positive: string, negative: string): string {
  return `${Math.abs(degrees).toFixed(7)}° ${degrees < 0 ? negative : positive}`;
}

function Position({ fix }: { fix: Fix | LostFix | null }) {
  if (!fix) return <span className="soft">Nothing at the cursor</span>;
  if ("error" in fix)
    return <span className="gps-lost">{fix.gone ? "This fix is gone" : fix.error}</span>;
  if (!fix.place) return <span className="gps-lost">No fix</span>;
  const { latitude, longitude } = fix.place;
  return (
    <>
      <span>{formatDegrees(latitude, "N", "S")}</span>{" "}
      <span>{formatDegrees(longitude, "E", "W")}</span>{" "}
      {fix.altitude !== null && (
        <span>
          <span className="soft">altitude</span> {fix.altitude.toFixed(1)} m
        </span>
      )}{" "}
      {fix.accuracy !== null && (
        <span title="The true place is in this circle 95% of the time, by the receiver's estimate.">
          ±{formatDistance(fix.accuracy)}
        </span>
      )}
    </>
  );
}

interface Props {
  topic: string;
  index: number;
  /** Null if the topic shows nothing at the cursor. Left out until that is known. */
  fix: Fix | LostFix | null | undefined;
  age: string | undefined;
}

export function FixReadout({ topic, index, fix, age }: Props) {
  return (
    <li>
      <span className="dot" style={{ color: seriesColor(index) }} />
      <span className="soft clipped">{topic}</span> {fix !== undefined && <Position fix={fix} />}{" "}
      {age && <span className="tag">{age}</span>}
    </li>
  );
}
