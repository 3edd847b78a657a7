import { formatPath } from "../../state/fields";
import { type Series, seriesId } from "../../state/series";
import { formatReading } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { seriesColor } from "../../ui/theme";
import type { Line, Point } from "./scene";

interface Props {
  lines: Line[];
  /** The sample whose value stands beside a line's name. */
  pointOf: (line: Line) => Point | undefined;
  onRemove: (series: Series) => void;
}

function reading(line: Line, point: Point | undefined): string {
  if (line.error !== undefined) return "failed";
  if (!point) return line.loading || line.xs.length > 0 ? "–" : "no data";
  return line.series.stepped ? String(point.value !== 0) : formatReading(point.value);
}

export function Legend({ lines, pointOf, onRemove }: Props) {
  return (
    <ul className="legend" aria-label="Series">
      {lines.map((line) => {
        const { topic, path, color } = line.series;
        const field = formatPath(path);
        return (
          <li key={seriesId(line.series)} title={line.error ?? `${topic} ${field}`}>
            <span className="dot" style={{ color: seriesColor(color) }} />
            <span className="legend-topic soft clipped">{topic}</span>{" "}
            <span className="legend-field clipped">{field}</span>{" "}
            <span className={line.error === undefined ? "reading" : "reading failed"}>
              {reading(line, pointOf(line))}
            </span>
            <IconButton
              icon="close"
              label={`Remove ${topic} ${field}`}
              onClick={() => onRemove(line.series)}
            />
          </li>
        );
      })}
    </ul>
  );
}
