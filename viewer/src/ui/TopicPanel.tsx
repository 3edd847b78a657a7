import type { ReactNode } from "react";
import type { IconName } from "./Icon";
import { Notice } from "./Notice";
import { Panel } from "./Panel";
import { Picker } from "./Picker";

interface Props<Topic> {
  /** Also the panel's class. */
  icon: IconName;
  /** What the topics hold, such as `tensors`. */
  holding: string;
  /** Those that the panel can show. */
  topics: Topic[];
  /** Left out for the first. */
  chosen: string | undefined;
  onChoose: (name: string | undefined) => void;
  children: (topic: Topic) => ReactNode;
}

/** A panel that shows one of several topics, or says why it has none. */
export function TopicPanel<Topic extends { name: string }>(props: Props<Topic>) {
  const { icon, holding, topics, chosen = topics[0]?.name, onChoose, children } = props;
  const topic = topics.find(({ name }) => name === chosen);
  const options = topics.map(({ name }) => ({ value: name }));
  const picker = <Picker label="Topic" value={chosen} options={options} onChange={onChoose} />;
  return (
    <Panel className={icon} tools={chosen !== undefined && picker}>
      {topic ? (
        children(topic)
      ) : (
        <Notice icon={icon} title={`${chosen ?? "This recording"} has no ${holding}`}>
          They show here once they are logged.
        </Notice>
      )}
    </Panel>
  );
}
