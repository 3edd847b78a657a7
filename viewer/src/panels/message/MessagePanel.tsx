import "./message.css";
import { fetchMessage } from "../../api/client";
import type { Field, MessageAnswer, Topic } from "../../api/types";
import { describeAge, queryAtCursor } from "../../state/atCursor";
import type { PanelProps } from "../../state/panelKind";
import { formatPosition } from "../../state/timeFormat";
import { useFields } from "../../state/useFields";
import { useQuery } from "../../state/useQuery";
import { ErrorText, Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Picker } from "../../ui/Picker";
import { Bytes } from "./Scalar";
import { Members } from "./ValueTree";

export interface MessageSettings {
  /** Left out for the topic that is selected in the tree. */
  topic?: string;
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

/** A topic's last message at or before the cursor. */
export function MessagePanel(props: PanelProps<MessageSettings>) {
  const { settings, onSettings, selection, view } = props;
  const { id: recording, topics } = props.recording;
  const topic =
    settings.topic === undefined
      ? selection.topic
      : topics.find(({ name }) => name === settings.topic);
  const fields = useFields(recording, topic);
  const timeline = view?.timeline.name ?? "log_time";
  const latest = useQuery(topic && queryAtCursor(recording, topic, view), fetchMessage);

  const picker = (
    <Picker
      label="Topic"
      value={settings.topic}
      none={selection.topic ? `${selection.topic.name} (selected)` : "The selected topic"}
      options={topics.map(({ name }) => ({ value: name }))}
      onChange={(name) => onSettings({ topic: name })}
    />
  );
  if (!topic) {
    return (
      <Panel className="message" tools={picker}>
        {settings.topic === undefined ? (
          <Notice icon="message" title="No topic is selected">
            Select one to see its message at the cursor.
          </Notice>
        ) : (
          <Notice icon="message" title={`This recording has no ${settings.topic}`}>
            It shows here once it is logged.
          </Notice>
        )}
      </Panel>
    );
  }

  const { answer, error, gone } = latest?.request.topic === topic.name ? latest : {};
  const time = latest?.request.timeline === timeline ? (answer?.time ?? null) : null;
  const when = answer?.static
    ? "static"
    : view && time !== null && formatPosition(time, view.timeline);
  const age = latest && time !== null && describeAge(time, latest.request, view);
  return (
    <Panel className="message" tools={picker}>
      <p className="message-about">
        <span className="spacer soft clipped" title={topic.schema}>
          {[topic.schema, topic.encoding].filter(Boolean).join(" · ")}
        </span>
        {age && <span className="soft message-age">{topic.latched ? `latched, ${age}` : age}</span>}
        {when && <span className="tag">{when}</span>}
      </p>
      <div key={topic.name} className="message-body">
        {gone ? (
          <Notice icon="warning" title="This message is gone">
            Its file was deleted, or memory ran short. Move the cursor to a later time.
          </Notice>
        ) : (
          error !== undefined && <ErrorText>{error}</ErrorText>
        )}
        {answer && (
          <Content
            topic={topic}
            answer={answer}
            fields={fields}
            live={latest?.request.at === undefined}
          />
        )}
      </div>
    </Panel>
  );
}
