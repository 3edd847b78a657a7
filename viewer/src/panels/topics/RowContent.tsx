import { countOf, formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { seriesColor } from "../../ui/theme";
import type { Row } from "./rows";

export function RowContent({ row }: { row: Row }) {
  switch (row.kind) {
    case "group":
      return (
        <>
          <span className="row-label clipped" title={row.prefix}>
            {row.label}
          </span>
          <span className="row-detail">{countOf(row.topicCount, "topic")}</span>
        </>
      );
    case "topic": {
      const { name, schema, encoding, count } = row.topic;
      const description = [name, schema, encoding].filter(Boolean).join("\n");
      return (
        <>
          <span className="row-label topic-label clipped" title={description}>
            {row.label}
          </span>
          {row.problem !== undefined && (
            <span className="row-problem" role="img" aria-label="has a problem" title={row.problem}>
              <Icon name="warning" />
            </span>
          )}
          {row.topic.static && <span className="tag">static</span>}
          {row.topic.latched && !row.topic.static && <span className="tag">latched</span>}
          <span className="row-detail" title={countOf(count, "message")}>
            {formatCount(count)}
          </span>
        </>
      );
    }
    case "field": {
      const color = row.series && seriesColor(row.series.color);
      const inert = !row.source && row.expanded === undefined;
      return (
        <>
          {row.source && (
            <span className="row-swatch" style={{ background: color, borderColor: color }} />
          )}
          <span className={`row-label clipped ${inert ? "row-plain soft" : ""}`} title={row.label}>
            {row.label}
          </span>
          <span className="row-detail">{row.type}</span>
        </>
      );
    }
    case "more":
      return <span className="row-plain link">{row.label}</span>;
    case "note":
      return (
        <span className="row-plain soft clipped" title={row.label}>
          {row.label}
        </span>
      );
  }
}
