import { fetchLog, type LogFilter, type LogLine } from "../../api/log";
import type { Timeline } from "../../api/types";
import { formatDate } from "../../state/timeFormat";
import { useQuery } from "../../state/useQuery";
import { formatBytes } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { ErrorText } from "../../ui/Notice";
import { timeLabel } from "./LogRow";
import { Marked, withoutColorCodes } from "./search";

interface Props {
  line: LogLine;
  /** The one that the line was found by. */
  filter: LogFilter;
  timeline: Timeline | undefined;
  pattern: RegExp | undefined;
  onClose: () => void;
}

/** One line's whole message, and where it came from. */
export function LineDetail({ line, filter, timeline, pattern, onClose }: Props) {
  const request = { filter, from: line.time ?? undefined, offset: line.tie, count: 1, whole: true };
  const outcome = useQuery(line.cut_start || line.cut_end ? request : undefined, fetchLog);
  const fetched = outcome?.answer?.lines[0];
  const isSame = fetched?.time === line.time && fetched.tie === line.tie;
  const { text, cut_start, cut_end } = isSame && fetched.size === line.size ? fetched : line;
  const dated = line.time !== null && timeline?.kind === "timestamp";
  const facts = [
    line.topic,
    line.name,
    line.file && (line.line ? `${line.file}:${line.line}` : line.file),
    dated && line.time !== null ? formatDate(line.time) : timeLabel(line, timeline),
  ];
  const caption = facts.filter(Boolean).join(" · ");
  return (
    <section className="log-detail" aria-label="Whole line">
      <header>
        <span className="soft clipped spacer" title={caption}>
          {caption}
        </span>
        {(cut_start || cut_end) && <span className="tag">part of {formatBytes(line.size)}</span>}
        <IconButton icon="close" label="Close the line" onClick={onClose} />
      </header>
      {outcome?.error && <ErrorText>{outcome.error}</ErrorText>}
      <pre key={`${line.time} ${line.tie}`}>
        <Marked text={withoutColorCodes(text)} pattern={pattern} />
      </pre>
    </section>
  );
}
