import { formatPath } from "../../state/fields";
import { type Series, seriesId } from "../../state/series";
import { formatReading } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { seriesColor } from "../../ui/theme";
import { LEAST_BAND_WIDTH } from "./drawLanes";
import { bandAt, bandNear, isLane, type Lane, type Line, latestPoint, nearestPoint } from "./scene";
import { labelOf } from "./stateStyle";

/** Where values are read, in fractions of the plot's width. */
interface Probe {
  /** The pointer, if it is over the plot. It goes before the cursor. */
  hover: number | undefined;
  cursor: number;
  pixel: number;
}

interface Props {
  placed: (Line | Lane)[];
  probe: Probe;
  onRemove: (series: Series) => void;
}

function valueAt(one: Line | Lane, { hover, cursor, pixel }: Probe): string | undefined {
  if (hover === undefined && (cursor < 0 || cursor > 1)) return undefined;
  if (isLane(one)) {
    const reach = (LEAST_BAND_WIDTH + 1) * pixel;
    const band = hover === undefined ? bandAt(one, cursor) : bandNear(one, hover, reach);
    return band && labelOf(band);
  }
  const point = hover === undefined ? latestPoint(one, cursor) : nearestPoint(one, hover);
  return point && formatReading(point.value);
}

function reading(one: Line | Lane, probe: Probe): string {
  if (one.error !== undefined) return "failed";
  const hasData = (isLane(one) ? one.bands : one.xs).length > 0;
  return valueAt(one, probe) ?? (one.loading || hasData ? "–" : "no data");
}

export function Legend({ placed, probe, onRemove }: Props) {
  return (
    <ul className="legend" aria-label="Series">
      {placed.map((one) => {
        const { topic, path, color } = one.series;
        const field = formatPath(path);
        const text = reading(one, probe);
        const style = one.error !== undefined ? "failed" : isLane(one) ? "clipped" : "";
        return (
          <li key={seriesId(one.series)} title={one.error ?? `${topic} ${field}`}>
            <span
              className={isLane(one) ? "dot lane-mark" : "dot"}
              style={{ color: seriesColor(color) }}
            />
            <span className="legend-topic soft clipped">{topic}</span>{" "}
            <span className="legend-field clipped">{field}</span>{" "}
            {one.static && <span className="tag">static </span>}
            <span className={`reading ${style}`} title={isLane(one) ? text : undefined}>
              {text}
            </span>
            <IconButton
              icon="close"
              label={`Remove ${topic} ${field}`}
              onClick={() => onRemove(one.series)}
            />
          </li>
        );
      })}
    </ul>
  );
}
