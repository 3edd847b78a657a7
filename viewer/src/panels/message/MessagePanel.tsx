import "./message.css";
import { fetchMessage } from "../../api/client";
import type { Field, MessageAnswer, Topic } from "../../api/types";
import { formatPosition } from "../../state/timeFormat";
import type { TimeView } from "../../state/timeView";
import { useQuery } from "../../state/useQuery";
import { ErrorText, Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Bytes } from "./Scalar";
import { Members } from "./ValueTree";

interface Props {
  recording: string;
  topic: Topic | undefined;
  fields: Field[] | undefined;
  view: TimeView | undefined;
}

interface ContentProps {
  topic: Topic;
  answer: MessageAnswer;
  fields: Field[] | undefined;
  live: boolean;
}

function Content({ topic, answer, fields, live }: ContentProps) {
  if (answer.error !== null) {
    return (
      <>
        <ErrorText>{answer.error}</ErrorText>
        <p className="message-raw">
          <Bytes base64={answer.raw ?? ""} />
        </p>
      </>
    );
  }
  if (answer.message) return <Members struct={answer.message} fields={fields} depth={0} />;
  return (
    <Notice icon="message" title="No message">
      {topic.count === 0
        ? "Nothing was logged on this topic."
        : `This topic has none ${live ? "on this timeline" : "at or before the cursor"}.`}
    </Notice>
  );
}

/** The selected topic's last message at or before the cursor. */
export function MessagePanel({ recording, topic, fields, view }: Props) {
  const timeline = view?.timeline.name ?? "log_time";
  const at = view?.live === false && !topic?.static ? view.cursor : undefined;
  const latest = useQuery(
    topic && { query: { recording, topic: topic.name, timeline, at }, version: topic.version },
    ({ query }, signal) => fetchMessage(query, signal),
  );

  if (!topic) {
    return (
      <Panel title="Message" className="message">
        <Notice icon="message" title="No topic is selected">
          Select one to see its message at the cursor.
        </Notice>
      </Panel>
    );
  }

  const { answer, error } = latest?.request.query.topic === topic.name ? latest : {};
  const time = latest?.request.query.timeline === timeline ? (answer?.time ?? null) : null;
  const when = answer?.static
    ? "static"
    : view && time !== null && formatPosition(time, view.timeline);
  return (
    <Panel title="Message" className="message" tools={when && <span className="tag">{when}</span>}>
      <div className="message-topic">
        <strong>{topic.name}</strong>
        <p className="soft">{[topic.schema, topic.encoding].filter(Boolean).join(" · ")}</p>
      </div>
      <div key={topic.name} className="message-body">
        {error !== undefined && <ErrorText>{error}</ErrorText>}
        {answer && (
          <Content topic={topic} answer={answer} fields={fields} live={at === undefined} />
        )}
      </div>
    </Panel>
  );
}
